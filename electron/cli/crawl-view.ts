import { groupBy, sum } from '../../shared/collections';
import {
  INTERRUPTION_TEXT,
  UNPROCESSED_NOTE,
  cardCount,
  countOf,
  describeHold,
  type CrawlSummary,
  type Total,
} from '../../shared/crawls';
import { formatCount, formatShare, formatTime, plural } from '../../shared/format';
import { listLabel } from '../../shared/lists';
import { OUTCOMES, OUTCOME_TEXT } from '../../shared/outcomes';
import { provenanceOf } from '../../shared/provenance';
import { RANGE_LABELS } from '../../shared/ranges';
import { paceLine, rangeBars } from './progress';
import { fields, table } from './table';
import { bold, dim, inColourOf, plain } from './terminal';

export function describeCrawl(crawl: CrawlSummary, withDetails: boolean): string {
  const { id, state, listed, checked, unprocessed, totals, live } = crawl;
  const counts = `${formatCount(listed)} listed · ${formatCount(checked)} checked · ${formatCount(unprocessed)} unprocessed · ${plural(cardCount(totals), 'card')}`;
  return [
    `${bold(`Crawl ${id} is ${state}`)}: ${counts}`,
    state !== 'finished' && [...rangeBars(crawl.ranges), paceLine(crawl)].join('\n'),
    live?.hold && describeHold(live.hold),
    checked > 0 && totalsTable(crawl, withDetails),
    provenance(crawl),
    unprocessed > 0 && UNPROCESSED_NOTE,
    state === 'paused' && `Go on with: canvass resume ${id}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function totalsTable({ totals, ranges, checked }: CrawlSummary, withDetails: boolean): string {
  const row = (label: string, part: Total[]): string[] => {
    const all = countOf(part, {});
    const cells = ranges
      .map(({ range }) => countOf(part, { range }))
      .map((count) => (count === 0 ? '–' : formatCount(count)));
    return [label, ...cells, formatCount(all), formatShare(all, checked)];
  };
  const rows = OUTCOMES.flatMap((outcome) => {
    const part = totals.filter((total) => total.outcome === outcome);
    const details = [...groupBy(part, ({ detail }) => detail)]
      .sort(([, a], [, b]) => sum(b, ({ count }) => count) - sum(a, ({ count }) => count))
      .flatMap(([detail, ofDetail]) =>
        withDetails && detail ? [row(dim(`    ${plain(detail)}`), ofDetail)] : [],
      );
    return [row(`${inColourOf(outcome, '●')} ${OUTCOME_TEXT[outcome].label}`, part), ...details];
  });
  return table(
    ['Outcome', ...ranges.map(({ range }) => RANGE_LABELS[range]), 'All', 'Share'],
    [...rows, row(bold('  Checked'), totals)],
  );
}

function provenance(crawl: CrawlSummary): string {
  const troubles = [...groupBy(crawl.interruptions, ({ kind }) => kind)].map(
    ([kind, all]) => ['Interrupted', `${INTERRUPTION_TEXT[kind]} (${plural(all.length, 'time')})`] as const,
  );
  return fields(
    [...provenanceOf(crawl), ...troubles].map(([label, value]) => [label, value && plain(value)]),
  );
}

export function crawlsTable(crawls: readonly CrawlSummary[]): string {
  return table(
    ['ID', 'State', 'Started', 'List', 'Listed', 'Checked', 'Cards'],
    crawls.map(({ id, state, startedAt, list, listed, checked, totals }) => [
      String(id),
      state,
      formatTime(startedAt),
      plain(listLabel(list)),
      ...[listed, checked, cardCount(totals)].map(formatCount),
    ]),
  );
}
