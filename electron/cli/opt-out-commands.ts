import { Option } from 'commander';
import { formatTime } from '../../shared/basics/format';
import {
  isNetworkName,
  MAX_OPT_OUT_FILE_BYTES,
  describeCover,
  type OptOutChange,
} from '../../shared/desk/opt-outs';
import { printData, readInput, writeExport } from './files';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { table } from './table';
import { note, plain, print, printJson } from './terminal';

interface AddOptions extends CommonOptions {
  reason?: string;
  date?: string;
  wholeSuffix?: boolean;
}

function describeChange(change: OptOutChange, isPreview: boolean): string {
  if (change.kind === 'invalid') return `Not added: ${change.problem}`;
  const cover = describeCover(change.optOut);
  const hint = change.optOut.scope === 'hosts' ? ' To cover every site under it, add --whole-suffix.' : '';
  return `${change.kind === 'present' ? 'Already opted out' : isPreview ? 'Would opt out' : 'Opted out'}: ${cover}.${hint}`;
}

function reportChanges(
  changes: readonly OptOutChange[],
  { json, dryRun = false }: CommonOptions & { dryRun?: boolean },
): void {
  for (const change of changes) {
    if (change.kind === 'invalid') {
      note(plain(describeChange(change, dryRun)));
      process.exitCode = 1;
    }
    if (json) printJson(change);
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
    .appAction(({ desk }, names: string[], { reason, date, wholeSuffix, ...options }: AddOptions) =>
      reportChanges(
        desk.optOuts.add(names.map((entry) => ({ entry, reason, requestedOn: date, wholeSuffix }))),
        options,
      ),
    );

  addCommand(
    optout,
    'delete <names...>',
    'cancel opt-outs, so that the sites can be crawled again (to erase data, use "canvass remove")',
  ).appAction(({ desk }, names: string[], options: CommonOptions) => {
    for (const optOut of desk.optOuts.delete(names)) {
      show(options, optOut, () => `Deleted the opt-out for ${optOut.name}.`);
    }
  });

  addCommand(optout, 'list', 'show the list').appAction(({ desk }, options: CommonOptions) => {
    const all = desk.optOuts.all();
    const rows = all.map(({ name, scope, requestedOn, reason }) => [
      name,
      isNetworkName(name) ? 'every site there' : scope === 'subtree' ? 'all subdomains' : 'name and www only',
      requestedOn,
      plain(reason),
    ]);
    show(options, all, () =>
      all.length > 0 ? table(['Name', 'Covers', 'Date', 'Reason'], rows) : 'The opt-out list is empty.',
    );
  });

  addCommand(optout, 'check <names...>', 'say whether names are covered, and by which entry').appAction(
    ({ desk }, names: string[], options: CommonOptions) => {
      for (const name of names) {
        const optOut = desk.optOuts.check(name);
        show(options, { name, optOut }, () =>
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
    .appAction(async ({ desk }, file: string, options: CommonOptions & { dryRun?: boolean }) => {
      const requests = await desk.optOuts.readFile(await readInput(file, MAX_OPT_OUT_FILE_BYTES));
      reportChanges(options.dryRun ? desk.optOuts.preview(requests) : desk.optOuts.add(requests), options);
    });

  addCommand(optout, 'export [file]', 'write the list to a file, or print it')
    .addOption(
      new Option(
        '--format <format>',
        'CSV keeps reasons and dates (default: text for a .txt file, else csv)',
      ).choices(['csv', 'text']),
    )
    .appAction(
      ({ desk, folder }, file: string | undefined, options: CommonOptions & { format?: 'csv' | 'text' }) => {
        const text = desk.optOuts.export(options.format ?? (file?.endsWith('.txt') ? 'text' : 'csv'));
        if (file) writeExport(file, text, folder);
        else if (options.json) desk.optOuts.all().forEach(printJson);
        else printData(text);
      },
    );

  addCommand(optout, 'history', 'show who added and deleted what').appAction(
    ({ desk }, options: CommonOptions) => {
      show(options, desk.optOuts.history(), (history) =>
        table(
          ['When', 'Who', 'What', 'Name', 'Reason'],
          history.map(({ at, actor, action, name, reason }) => [
            formatTime(at),
            plain(actor),
            action,
            name,
            plain(reason),
          ]),
        ),
      );
    },
  );
}
