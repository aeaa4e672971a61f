import { formatTime, type TextColumn } from '../../shared/basics/format';
import {
  describeCover,
  isNetworkName,
  MAX_OPT_OUT_FILE_BYTES,
  type OptOutChange,
  type OptOutEvent,
} from '../../shared/desk/opt-outs';
import { printData, readInput, writeExport } from './files';
import { addCommand, type CliCommand } from './options';
import { note, output, plain, print, printJson, show, table, tableOf } from './terminal';

interface AddOptions {
  reason?: string;
  date?: string;
  wholeSuffix?: boolean;
}

const HISTORY_COLUMNS: TextColumn<OptOutEvent>[] = [
  { heading: 'When', cell: ({ at }) => formatTime(at) },
  { heading: 'Who', cell: ({ actor }) => actor },
  { heading: 'What', cell: ({ action }) => action },
  { heading: 'Name', cell: ({ name }) => name },
  { heading: 'Reason', cell: ({ reason }) => reason },
];

function describeChange(change: OptOutChange, isPreview: boolean): string {
  if (change.kind === 'invalid') return `Not added: ${change.problem}`;
  const cover = describeCover(change.optOut);
  const hint = change.optOut.scope === 'hosts' ? ' To cover every site under it, add --whole-suffix.' : '';
  return `${change.kind === 'present' ? 'Already opted out' : isPreview ? 'Would opt out' : 'Opted out'}: ${cover}.${hint}`;
}

function reportChanges(changes: readonly OptOutChange[], dryRun = false): void {
  for (const change of changes) {
    if (change.kind === 'invalid') {
      note(plain(describeChange(change, dryRun)));
      process.exitCode = 1;
    }
    if (output.isJson) printJson(change);
    else if (change.kind !== 'invalid') print(plain(describeChange(change, dryRun)));
  }
}

export function addOptOutCommands(program: CliCommand): void {
  const optout = program
    .command('optout')
    .description('manage the opt-out list: the sites that get no requests');

  addCommand(
    optout,
    'add <names...>',
    'opt out domains with their subdomains, or IP addresses and ranges; a running crawl obeys within a second',
  )
    .option('--reason <text>', 'why, for the record')
    .option('--date <yyyy-mm-dd>', 'the day of the request (default: today)')
    .option('--whole-suffix', 'let a public suffix, such as gov.uk, cover every site under it')
    .appAction(({ desk }, names: string[], { reason, date, wholeSuffix }: AddOptions) =>
      reportChanges(
        desk.optOuts.add(names.map((entry) => ({ entry, reason, requestedOn: date, wholeSuffix }))),
      ),
    );

  addCommand(
    optout,
    'delete <names...>',
    'cancel opt-outs, so that the sites can be crawled again (to erase data, use "canvass remove")',
  ).appAction(({ desk }, names: string[]) => {
    for (const optOut of desk.optOuts.delete(names)) {
      show(optOut, () => `Deleted the opt-out for ${optOut.name}.`);
    }
  });

  addCommand(optout, 'list', 'show the list').appAction(({ desk }) => {
    const all = desk.optOuts.all();
    const rows = all.map(({ name, scope, requestedOn, reason }) => [
      name,
      isNetworkName(name) ? 'every site there' : scope === 'subtree' ? 'all subdomains' : 'name and www only',
      requestedOn,
      plain(reason),
    ]);
    show(all, () =>
      all.length > 0 ? table(['Name', 'Covers', 'Date', 'Reason'], rows) : 'The opt-out list is empty.',
    );
  });

  addCommand(optout, 'check <names...>', 'say whether names are covered, and by which entry').appAction(
    ({ desk }, names: string[]) => {
      for (const name of names) {
        const optOut = desk.optOuts.check(name);
        show({ name, optOut }, () =>
          plain(
            optOut
              ? `${name} is opted out by the entry ${optOut.name}, since ${optOut.requestedOn}.`
              : `${name} is not opted out.`,
          ),
        );
      }
    },
  );

  addCommand(optout, 'import <file>', 'merge a text or CSV file into the list; nothing is deleted')
    .option('--dry-run', 'show what would change')
    .appAction(async ({ desk }, file: string, options: { dryRun?: boolean }) => {
      const requests = await desk.optOuts.readFile(await readInput(file, MAX_OPT_OUT_FILE_BYTES));
      reportChanges(
        options.dryRun ? desk.optOuts.preview(requests) : desk.optOuts.add(requests),
        options.dryRun,
      );
    });

  addCommand(optout, 'export [file]', 'write the list to a file, or print it')
    .choice('--format <format>', 'CSV keeps reasons and dates (default: text for a .txt file, else csv)', [
      'csv',
      'text',
    ])
    .appAction(({ desk, folder }, file: string | undefined, options: { format?: 'csv' | 'text' }) => {
      const text = desk.optOuts.export(options.format ?? (file?.endsWith('.txt') ? 'text' : 'csv'));
      if (file) writeExport(file, text, folder);
      else if (output.isJson) desk.optOuts.all().forEach(printJson);
      else printData(text);
    });

  addCommand(optout, 'history', 'show who added and deleted what').appAction(({ desk }) =>
    show(desk.optOuts.history(), (history) => tableOf(HISTORY_COLUMNS, history)),
  );
}
