import { Command, InvalidArgumentError } from 'commander';
import { openApp, type App } from '../app/app';
import { pinnedBy } from '../app/settings';
import { note, plain, print, printJson } from './terminal';

export interface CommonOptions {
  dataDir?: string;
  json?: boolean;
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

/** Commander's command, with two more steps for its chain. */
export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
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
      const app = openApp({ dataDir: this.opts<CommonOptions>().dataDir, pinned: pinnedBy(this.opts()) });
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
    .option('--json', 'print only JSON on standard output');
}

/** Prints a result as `--json` asks: as JSON, with a line for each item of a list, or else as its description. */
export function show<Result>(
  { json }: CommonOptions,
  result: Result,
  describe: (result: Result) => string,
): void {
  if (json) [result].flat().forEach(printJson);
  else print(describe(result));
}
