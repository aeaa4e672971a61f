import type { Command } from 'commander';
import { restoreLines } from '../../shared/backups';
import { Problem } from '../../shared/errors';
import { formatBytes } from '../../shared/format';
import { addCommand, withServices, type CommonOptions } from './options';
import { plain, print, printJson } from './terminal';

export function addBackupCommands(program: Command): void {
  addCommand(
    program,
    'backup [file]',
    'back up the data folder, also during a crawl (default: into its backups folder)',
  ).action((file: string | undefined, options: CommonOptions) =>
    withServices(options, async ({ backups }) => {
      const backup = await backups.create(file);
      if (options.json) printJson(backup);
      else
        print(
          plain(
            `Wrote ${backup.path} (${formatBytes(backup.bytes)}). It holds your private keys, so keep it safe.`,
          ),
        );
    }),
  );

  addCommand(program, 'restore <file>', 'go back to a backup; removals, opt-outs and cases since then stand')
    .option('--yes', 'go ahead')
    .action((file: string, options: CommonOptions & { yes?: boolean }) =>
      withServices(options, async ({ backups }) => {
        if (!options.yes)
          throw new Problem(
            'bad-input',
            "A restore replaces the crawls, saved probes and settings with the backup's, after backing them up. To go ahead, add --yes.",
          );
        const report = await backups.restore(file);
        if (options.json) printJson(report);
        else print(restoreLines(report).map(plain).join('\n'));
      }),
    );
}
