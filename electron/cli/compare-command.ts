import type { Command } from 'commander';
import {
  SHARES_NOTE,
  adoptionNote,
  changeLabel,
  summariseChanges,
  totalsSideBySide,
} from '../../shared/comparison-view';
import { formatCount, formatShare, formatTime } from '../../shared/format';
import { OUTCOME_TEXT } from '../../shared/outcomes';
import type { CardChange, Comparison } from '../../shared/reports';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { table } from './table';
import { bold, inColourOf, plain, print, printJson } from './terminal';

export function addCompareCommand(program: Command): void {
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

function describeChange(change: CardChange): string {
  const { domain, kind, absence, fields } = change;
  const lines = fields.map(
    ({ path, before, after }) => `    ${path}: ${before ?? 'absent'} → ${after ?? 'absent'}`,
  );
  return [
    `${changeLabel(change).padEnd(9)} ${domain}${absence ? `  (${kind === 'new' && absence !== 'joined the list' ? 'before: ' : ''}${absence})` : ''}`,
    ...lines,
  ]
    .map(plain)
    .join('\n');
}

function describeComparison(comparison: Comparison): string {
  const { a, b, warnings, adoption, isSameSize, changes } = comparison;
  return [
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    table(
      ['Crawl', 'Started', 'Cards', 'Adoption', ''],
      adoption.map((each) => [
        String(each.crawlId),
        formatTime(each.startedAt),
        formatCount(each.cards),
        formatShare(each.share, 1),
        adoptionNote(each),
      ]),
    ),
    table(
      ['Outcome', `Crawl ${a}`, `Crawl ${b}`, 'Change'],
      totalsSideBySide(comparison).map(({ outcome, cells }) => [
        `${inColourOf(outcome, '●')} ${OUTCOME_TEXT[outcome].label}`,
        ...cells,
      ]),
    ),
    !isSameSize && SHARES_NOTE,
    bold(summariseChanges(comparison)),
    changes.map(describeChange).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
