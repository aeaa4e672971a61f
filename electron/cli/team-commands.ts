import { resolve } from 'node:path';
import { unavailable } from '../../shared/basics/errors';
import { formatTime, plural } from '../../shared/basics/format';
import { receiptLines } from '../../shared/desk/descriptions';
import {
  MAX_SYNC_FILE_BYTES,
  ONLY_MACHINE,
  RETIRING,
  importFacts,
  type Colleague,
  type SyncImport,
} from '../../shared/desk/team';
import { readInput, writeExport } from './files';
import { addCommand, type CliCommand } from './options';
import { withRemovalProgress } from './progress';
import { fields, plain, plainLines, show, table } from './terminal';

export function addTeamCommands(program: CliCommand): void {
  const group = program
    .command('desk')
    .description("share opt-outs, removals and public keys with a team's other machines");

  addCommand(group, 'export <file>', 'write a team sync file; it has no private key, card or email')
    .option(
      '--name <name>',
      'the name that colleagues see for this machine (default: the one used last time, or the host name)',
    )
    .appAction(async ({ desk, folder }, file: string, options: { name?: string }) => {
      writeExport(file, await desk.files.export(options.name), folder);
      show({ path: resolve(file), ...desk.team.view() }, ({ path, name }) =>
        plain(
          `Wrote ${path}, the team sync file of ${name}. On each of the other machines, run: canvass desk import FILE`,
        ),
      );
    });

  addCommand(group, 'machines', "list the team's other machines").appAction(({ desk }) =>
    show(desk.team.view().colleagues, machinesTable),
  );
  addCommand(group, 'only-machine', 'say that you have no other machine, so that replies can speak for all')
    .option('--undo', 'take that back')
    .appAction(({ desk }, options: { undo?: boolean }) => {
      desk.team.declareOnlyMachine(!options.undo);
      show(desk.team.view(), ({ isOnly }) =>
        isOnly
          ? `This is now known to be your only machine. ${ONLY_MACHINE}`
          : 'Replies now allow for other machines.',
      );
    });
  addCommand(
    group,
    'retire <machine>',
    'stop waiting for a machine that is no longer used, given by its name or ID',
  ).appAction(({ desk }, machine: string) => {
    const { uid, name } = desk.team.retire(machine);
    show({ uid, name }, () => plain(`Retired ${name}. ${RETIRING}`));
  });
  addCommand(
    group,
    'import <file>',
    "import a colleague's team sync file, and apply its opt-outs and removals here",
  )
    .option('--dry-run', 'show what would change')
    .option('--yes', 'let a file that no known machine has signed erase content or lift opt-outs')
    .appAction(async (app, file: string, options: { dryRun?: boolean; yes?: boolean }) => {
      const { dryRun = false, yes } = options;
      const bytes = await readInput(file, MAX_SYNC_FILE_BYTES);
      const result = await withRemovalProgress(app, app.desk.files.import(bytes, dryRun, yes));
      show(result, () => describeImport(result, dryRun));
      if (result.problems.length > 0)
        throw unavailable(`The removals are not complete. ${result.problems.join(' ')}`);
    });
}

function machinesTable(colleagues: Colleague[]): string {
  const rows = colleagues.map(({ uid, name, exportedAt, isRetired, unconfirmedRemovals }) => [
    uid.slice(0, 8),
    plain(name),
    formatTime(exportedAt),
    isRetired ? 'retired' : `${plural(unconfirmedRemovals, 'removal')} to confirm`,
  ]);
  return rows.length > 0
    ? table(['ID', 'Machine', 'Last sync file', 'State'], rows)
    : 'No team sync file has been imported.';
}

function describeImport(result: SyncImport, isPreview: boolean): string {
  const { from, exportedAt, removals, receipts } = result;
  return [
    `${plain(`The team sync file of ${from}, made ${formatTime(exportedAt)}`)}\n${fields(importFacts(result))}`,
    ...receipts.map((receipt) => plainLines(receiptLines(receipt))),
    isPreview
      ? `${result.doubt ? `${result.doubt} ` : ''}Nothing was changed. To go ahead, ${result.doubt ? 'give --yes in place of' : 'leave out'} --dry-run.`
      : `Imported.${removals.count > 0 ? ' Send a team sync file back, to confirm the removals.' : ''}`,
  ].join('\n\n');
}
