import { previewLines, restoreLines } from '../../shared/settings/backups';
import { badInput, unavailable } from '../../shared/basics/errors';
import { formatBytes } from '../../shared/basics/format';
import { addCommand, type CliCommand } from './options';
import { plain, plainLines, show } from './terminal';

export function addBackupCommands(program: CliCommand): void {
  addCommand(
    program,
    'backup [file]',
    'back up the data folder, also during a crawl (default: into its backups folder)',
  ).appAction(async ({ backups }, file: string | undefined) => {
    const backup = await backups.create(file);
    show(backup, () =>
      plain(
        `Wrote ${backup.path} (${formatBytes(backup.bytes)}). It holds your private keys, so keep it safe.`,
      ),
    );
    if (backup.problems.length > 0) throw unavailable(backup.problems.join(' '));
  });

  addCommand(program, 'restore <file>', 'restore a backup; later removals, opt-outs and cases are kept')
    .option('--yes', 'go ahead')
    .option('--dry-run', 'show what would be lost, and change nothing')
    .appAction(async ({ backups }, file: string, options: { yes?: boolean; dryRun?: boolean }) => {
      if (options.dryRun)
        return show(await backups.previewRestore(file), (preview) => plainLines(previewLines(preview)));
      if (!options.yes)
        throw badInput(
          "A restore replaces the crawls, saved probes and settings with the backup's, after backing them up. --dry-run shows what would be lost. To go ahead, add --yes.",
        );
      const report = await backups.restore(file);
      show(report, () => plainLines(restoreLines(report)));
    });
}
