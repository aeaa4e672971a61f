import { Command, InvalidArgumentError, Option } from 'commander';
import { openApp, type App } from '../app/app';
import { pinnedBy } from '../app/settings';
import { note, output, plain } from './terminal';

/** For a command that opens its data folder itself. */
export interface FolderOption {
  dataDir?: string;
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+([,_]\d{3})*$/.test(text) ? Number(text.replace(/[,_]/g, '')) : NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(
      `Give a whole number ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`}.`,
    );
  };
}

export const recordId: (text: string) => number = wholeNumber(1);

/** Commander's command, with more steps for its chain. */
export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  /** An option that takes one of some values. */
  choice(flags: string, description: string, values: readonly string[], byDefault?: string): this {
    return this.addOption(new Option(flags, description).choices(values).default(byDefault));
  }

  networkOptions(): this {
    return this.optionsGroup('Network options (rarely needed):')
      .option('--dns-server <ip[:port]>', 'use only this DNS server')
      .option('--ca <file>', 'trust this certificate authority too')
      .option('--https-port <n>', 'connect to this port instead of 443', wholeNumber(1, 65_535))
      .option(
        '--allow-net <cidr>',
        'allow connections to these private addresses (repeatable)',
        (value, earlier: string[] = []) => [...earlier, ...value.split(',')],
      )
      .option(
        '--origin-interval <ms>',
        'the time between two requests to one site (default: 1000)',
        wholeNumber(0),
      )
      .optionsGroup('Options:');
  }

  /** Sets the action. `work` gets the use cases, under the command's data folder and network options, and then its arguments. */
  appAction<Arguments extends unknown[]>(
    work: (app: App, ...given: Arguments) => void | Promise<void>,
  ): this {
    return this.action(async (...given) => {
      const app = openApp({ dataDir: this.opts<FolderOption>().dataDir, pinned: pinnedBy(this.opts()) });
      try {
        for (const problem of await app.recovered)
          note(plain(`An interrupted removal or backup could not be completed. ${problem}`));
        await work(app, ...(given as Arguments));
      } finally {
        await app.close();
      }
    });
  }
}

/** A subcommand, with the options that all take. */
export function addCommand(parent: CliCommand, usage: string, description: string): CliCommand {
  return parent
    .command(usage)
    .description(description)
    .option(
      '--data-dir <dir>',
      'the data folder (default: $CANVASS_DATA_DIR, or the one that the desktop app uses)',
    )
    .option('--json', 'print only JSON on standard output')
    .hook('preAction', (command) => void (output.isJson = command.opts().json === true));
}
