import {
  SHARES_NOTE,
  changeLabel,
  describeChanges,
  describeFieldTally,
  describeShare,
  summariseChanges,
  totalsSideBySide,
} from '../../shared/reports/comparison-view';
import { formatCount, formatTime } from '../../shared/basics/format';
import { describeUnfinished } from '../../shared/crawls/crawls';
import { OUTCOME_TEXT } from '../../shared/census/outcomes';
import type { CardChange, Comparison } from '../../shared/reports/comparison';
import { addCommand, recordId, show, type CliCommand, type CommonOptions } from './options';
import { table } from './table';
import { bold, dim, inColourOf, paragraphs, plain, plainLines, warn } from './terminal';

export function addCompareCommand(program: CliCommand): void {
  addCommand(program, 'compare', 'compare two crawls: totals, and cards that are new, gone or changed')
    .argument('<a>', 'the earlier crawl', recordId)
    .argument('<b>', 'the later crawl', recordId)
    .option('--details', 'break each outcome down')
    .appAction(
      async ({ reports, crawls }, a: number, b: number, options: CommonOptions & { details?: boolean }) => {
        const comparison = await reports.compare(a, b);
        warn([a, b].map((id) => describeUnfinished(crawls.get(id))));
        show(options, comparison, () => describeComparison(comparison, options.details));
      },
    );
}

function describeChange(change: CardChange, { a, b }: Comparison): string {
  const { domain, onlyIn, absence, fields, fieldCount } = change;
  return plainLines([
    `${changeLabel(change).padEnd(9)} ${domain}${absence ? `  (in crawl ${onlyIn === a ? b : a}: ${absence})` : ''}`,
    ...fields.map(({ path, before, after }) => `    ${path}: ${before ?? 'absent'} → ${after ?? 'absent'}`),
    ...(fieldCount > fields.length ? [`    and ${formatCount(fieldCount - fields.length)} more`] : []),
  ]);
}

function describeComparison(comparison: Comparison, withDetails?: boolean): string {
  const { a, b, warnings, adoption, areCountsComparable, changes, changedFields } = comparison;
  return paragraphs([
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    table(
      ['Crawl', 'Started', 'Cards found', 'Adoption', 'Of'],
      adoption.map((each) => [
        String(each.crawlId),
        formatTime(each.startedAt),
        formatCount(each.cards),
        `${describeShare(each)}${each.interval ? ', estimated' : ''}`,
        each.scope,
      ]),
    ),
    table(
      ['Outcome', `Crawl ${a}`, `Crawl ${b}`, 'Change'],
      totalsSideBySide(comparison, withDetails).map(({ outcome, detail, cells }) => [
        detail ? dim(`    ${plain(detail)}`) : `${inColourOf(outcome, '●')} ${OUTCOME_TEXT[outcome].label}`,
        ...cells,
      ]),
    ),
    !areCountsComparable && SHARES_NOTE,
    bold(summariseChanges(comparison)),
    plainLines(describeChanges(comparison)),
    plainLines(changedFields.map(describeFieldTally)),
    changes.map((change) => describeChange(change, comparison)).join('\n'),
  ]);
}
