import type { Command } from 'commander';
import { unzipSync } from 'fflate';
import { Problem } from '../../shared/errors';
import { formatChange, formatCount, formatShare, formatTime, plural } from '../../shared/format';
import { OUTCOME_TEXT } from '../../shared/outcomes';
import type { CardChange, Comparison } from '../../shared/reports';
import { writeFiles } from './files';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { table } from './table';
import { bold, inColourOf, note, plain, print, printJson } from './terminal';

interface ReportOptions extends CommonOptions {
  out: string;
  new?: boolean;
  edition?: number;
}

export function addReportCommands(program: Command): void {
  addCommand(program, 'report', "publish a finished crawl's edition, or write out the one that it has")
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <dir>', 'the folder to write to')
    .option('--new', 'publish another edition, from what is stored now; earlier ones stay as they are')
    .option('--edition <n>', 'write out this earlier edition', recordId)
    .action((id: number | undefined, options: ReportOptions) =>
      withServices(options, async ({ reports }) => {
        if (options.edition && (id || options.new))
          throw new Problem('bad-input', '--edition goes without a crawl ID and without --new.');
        const { zip, ...edition } = reports.edition(
          options.edition ?? (await reports.publish(id, options.new ?? false)),
        );
        const files = writeFiles(options.out, unzipSync(zip));
        for (const warning of edition.warnings) note(`Warning: ${warning}`);
        if (options.json) printJson({ ...edition, files });
        else
          print(
            [
              `Edition ${edition.id}, of crawl ${edition.crawlId}, as published ${formatTime(edition.publishedAt)}:`,
              ...files,
            ]
              .map(plain)
              .join('\n'),
          );
      }),
    );

  addCommand(program, 'compare', 'compare two crawls: totals, and cards that are new, gone or changed')
    .argument('<a>', 'the earlier crawl', recordId)
    .argument('<b>', 'the later crawl', recordId)
    .action((a: number, b: number, options: CommonOptions) =>
      withServices(options, async ({ reports }) => {
        const comparison = await reports.compare(a, b);
        if (options.json) printJson(comparison);
        else print(describeComparison(comparison));
      }),
    );
}

function describeChange({ domain, kind, absence, fields }: CardChange): string {
  const lines = fields.map(
    ({ path, before, after }) => `    ${path}: ${before ?? 'absent'} → ${after ?? 'absent'}`,
  );
  return [
    `${kind.padEnd(7)} ${domain}${absence ? `  (${kind === 'new' && absence !== 'joined the list' ? 'before: ' : ''}${absence})` : ''}`,
    ...lines,
  ]
    .map(plain)
    .join('\n');
}

function describeComparison({ a, b, warnings, adoption, totals, changes, unchanged }: Comparison): string {
  const count = (kind: CardChange['kind']): string =>
    `${changes.filter((change) => change.kind === kind).length} ${kind}`;
  return [
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    table(
      ['Crawl', 'Started', 'Cards', 'Adoption', ''],
      adoption.map((each) => [
        String(each.crawlId),
        formatTime(each.startedAt),
        formatCount(each.cards),
        formatShare(each.share, 1),
        each.isEstimate ? 'estimated' : '',
      ]),
    ),
    table(
      ['Outcome', `Crawl ${a}`, `Crawl ${b}`, 'Change'],
      totals.map((row) => [
        `${inColourOf(row.outcome, '●')} ${OUTCOME_TEXT[row.outcome].label}`,
        formatCount(row.a),
        formatCount(row.b),
        formatChange(row.b - row.a),
      ]),
    ),
    bold(
      `${count('new')}, ${count('gone')}, ${count('changed')}, and ${plural(unchanged, 'card')} unchanged`,
    ),
    changes.map(describeChange).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
