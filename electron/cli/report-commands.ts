import { Option } from 'commander';
import { badInput } from '../../shared/basics/errors';
import { formatCount, formatTime, type TextColumn } from '../../shared/basics/format';
import { OUTCOME_TEXT } from '../../shared/census/outcomes';
import { describeUnfinished } from '../../shared/crawls/crawls';
import { MAX_LIST_BYTES } from '../../shared/crawls/lists';
import type { Adoption, CardChange, Comparison } from '../../shared/reports/comparison';
import {
  changeLabel,
  describeChanges,
  describeFieldTally,
  describeShare,
  describeTotals,
  summariseChanges,
  totalsSideBySide,
} from '../../shared/reports/comparison';
import type { Citation, EditionOptions } from '../../shared/reports/reports';
import {
  RELATIONS,
  TREND_COLUMNS,
  describeTrend,
  summariseReconciled,
  type Reconciled,
} from '../../shared/reports/study';
import type { App } from '../app/app';
import { recordsOf } from '../reports/figure-view';
import { printData, readInput, writeFiles } from './files';
import { addCommand, recordId, type CliCommand } from './options';
import {
  bold,
  dim,
  inColourOf,
  note,
  output,
  paragraphs,
  plain,
  plainLines,
  print,
  printJson,
  show,
  table,
  tableOf,
  warn,
} from './terminal';

interface ReportOptions extends Omit<EditionOptions, 'citation'>, Omit<Citation, 'authors'> {
  out: string;
  new?: boolean;
  edition?: string;
  authors?: string;
}

export function addReportCommands(program: CliCommand): void {
  addCommand(
    program,
    'report',
    "write a finished crawl's edition: a fixed report with its data, created on first use",
  )
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <dir>', 'the folder to write to')
    .option('--new', 'create a new edition from what is stored now; earlier ones stay as they are')
    .option('--edition <n>', 'write out this earlier edition, by its number or its permanent ID')
    .optionsGroup('Each of these creates a new edition:')
    .option('--since <id>', 'add the change since this earlier crawl', recordId)
    .option('--title <text>', "the edition's title")
    .option('--authors <names>', 'its authors, with semicolons between them')
    .option('--licence <text>', 'its licence, such as "CC BY 4.0"')
    .option('--url <url>', 'where it will be published')
    .option('--vantage <text>', 'where the crawl ran, if that was not given when it started')
    .appAction(async ({ reports }, id: number | undefined, options: ReportOptions) => {
      const { since, title, authors, licence, url, vantage } = options;
      if (options.edition && (id ?? options.new ?? since ?? title ?? authors ?? licence ?? url ?? vantage))
        throw badInput(
          '--edition writes an existing edition, so it cannot be combined with a crawl ID, --new, --since, --vantage or citation options.',
        );
      const citation = { title, authors: authors?.split(';'), licence, url };
      const { edition } = reports.edition(
        options.edition ??
          (await reports.createEdition(id, options.new ?? false, { since, citation, vantage })),
      );
      const files = writeFiles(options.out, await reports.filesOf(edition.id));
      warn(edition.warnings);
      if (!edition.sight)
        note('Create a new edition with --new to add the visibility, validity and duplicate figures.');
      show({ ...edition, files }, () =>
        plainLines([
          ...edition.findings,
          `The edition's permanent ID, for citing, is ${edition.uid}.`,
          `Edition ${edition.id}, of crawl ${edition.crawlId}, created ${formatTime(edition.publishedAt)}:`,
          ...files,
        ]),
      );
    });

  addCommand(program, 'compare', 'compare two crawls: totals, and cards that are new, gone or changed')
    .argument('<a>', 'the earlier crawl', recordId)
    .argument('<b>', 'the later crawl', recordId)
    .option('--details', 'break each outcome down')
    .appAction(async ({ reports, crawls }, a: number, b: number, options: { details?: boolean }) => {
      const comparison = await reports.compare(a, b);
      warn([a, b].map((id) => describeUnfinished(crawls.get(id))));
      show(comparison, () => describeComparison(comparison, options.details));
    });

  addCommand(
    program,
    'trend',
    'follow cards over several crawls, and on the domains that all of them checked',
  )
    .argument('<ids...>', 'the crawls', (id, earlier: number[] = []) => [...earlier, recordId(id)])
    .option('--out <dir>', 'also write trend.csv and trend.svg there')
    .appAction(async ({ studies }, ids: number[], options: { out?: string }) => {
      const { points, files } = await studies.trend(ids);
      show(points, () => paragraphs([tableOf(TREND_COLUMNS, points), describeTrend(points)]));
      if (options.out) note(plain(`Wrote ${writeFiles(options.out, files).join(' and ')}`));
    });

  addCommand(program, 'reconcile', "set another census's card domains beside those of a crawl")
    .argument('<id>', 'the crawl', recordId)
    .argument('<file>', 'their domains that have a card, in any form that a list can have')
    .option('--probe', 'probe each domain that has a card only in their list, to find out why')
    .networkOptions()
    .appAction(async ({ studies }, id: number, file: string, options: { probe?: boolean }) => {
      const theirs = await readInput(file, MAX_LIST_BYTES);
      const rows = await studies.reconcile(id, theirs, options.probe ?? false);
      show(rows, () => paragraphs([tableOf(RECONCILED_COLUMNS, rows), summariseReconciled(rows)]));
    });

  addCommand(program, 'sql <query>', "run one read-only query on the database, or on an edition's aggregates")
    .option('--edition <n>', "run it on this edition's aggregates", recordId)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addHelpText('after', '\nTo see the tables: canvass sql "SELECT sql FROM sqlite_schema"')
    .appAction(runQuery);
}

const ADOPTION_COLUMNS: TextColumn<Adoption>[] = [
  { heading: 'Crawl', cell: ({ crawlId }) => String(crawlId) },
  { heading: 'Started', cell: ({ startedAt }) => formatTime(startedAt) },
  { heading: 'Cards found', cell: ({ cards }) => formatCount(cards) },
  { heading: 'Adoption', cell: (share) => `${describeShare(share)}${share.interval ? ', estimated' : ''}` },
  { heading: 'Of', cell: ({ scope }) => scope },
];

const RECONCILED_COLUMNS: TextColumn<Reconciled>[] = [
  { heading: 'Domain', cell: ({ domain }) => domain },
  { heading: 'Card', cell: ({ relation }) => RELATIONS[relation] },
  { heading: 'Reason', cell: ({ reason }) => reason ?? '' },
];

function describeChange(change: CardChange, { a, b }: Comparison): string {
  const { domain, onlyIn, absence, fields, fieldCount } = change;
  return plainLines([
    `${changeLabel(change).padEnd(9)} ${domain}${absence ? `  (in crawl ${onlyIn === a ? b : a}: ${absence})` : ''}`,
    ...fields.map(({ path, before, after }) => `    ${path}: ${before ?? 'absent'} → ${after ?? 'absent'}`),
    ...(fieldCount > fields.length ? [`    and ${formatCount(fieldCount - fields.length)} more`] : []),
  ]);
}

function describeComparison(comparison: Comparison, withDetails?: boolean): string {
  const { a, b, warnings, adoption, changes, changedFields } = comparison;
  const compared = adoption.filter(({ crawlId }) => crawlId === a || crawlId === b);
  return paragraphs([
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    tableOf(ADOPTION_COLUMNS, compared),
    table(
      ['Outcome', `Crawl ${a}`, `Crawl ${b}`, 'Change'],
      totalsSideBySide(comparison, withDetails).map(({ outcome, detail, cells }) => [
        detail ? dim(`    ${plain(detail)}`) : `${inColourOf(outcome, '●')} ${OUTCOME_TEXT[outcome].label}`,
        ...cells,
      ]),
    ),
    describeTotals(comparison) ?? '',
    bold(summariseChanges(comparison)),
    plainLines(describeChanges(comparison)),
    plainLines(changedFields.map(describeFieldTally)),
    changes.map((change) => describeChange(change, comparison)).join('\n'),
  ]);
}

interface SqlOptions {
  edition?: number;
  csv?: boolean;
}

async function runQuery({ reports, crawls }: App, sql: string, { edition, csv }: SqlOptions): Promise<void> {
  const query = { sql, editionId: edition };
  if (!edition) warn(crawls.all().map(describeUnfinished));
  if (csv) return printData(await reports.sql.csv(query));
  const { columns, rows } = await reports.sql.whole(query);
  if (!output.isJson)
    return print(
      table(
        columns.map(plain),
        rows.map((row) => row.map((value) => plain(String(value ?? 'NULL')))),
      ),
    );
  // A join can give two columns one name, and an object can hold only one of them.
  const names = columns.map((name, column) =>
    columns.indexOf(name) === column ? name : `${name}:${column + 1}`,
  );
  recordsOf({ columns: names, rows }).forEach(printJson);
}
