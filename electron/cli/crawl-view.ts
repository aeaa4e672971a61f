import { groupBy, sum } from '../../shared/basics/collections';
import {
  INTERRUPTION_TEXT,
  RESTORED_CRAWL,
  cardCount,
  countOf,
  describeUnprocessed,
  type CrawlSummary,
  type Total,
} from '../../shared/crawls/crawls';
import { formatCount, formatShare, formatTime, plural } from '../../shared/basics/format';
import { listLabel } from '../../shared/crawls/lists';
import { OUTCOMES, OUTCOME_TEXT } from '../../shared/census/outcomes';
import { provenanceOf } from '../../shared/crawls/provenance';
import { RANGE_LABELS } from '../../shared/census/ranges';
import { holdNote, paceLine, rangeBars } from './progress';
import { fields, table } from './table';
import { bold, dim, inColourOf, paragraphs, plain } from './terminal';

export function describeCrawl(crawl: CrawlSummary, withDetails = false): string {
  const { id, state, listed, checked, unprocessed, totals, live } = crawl;
  const counts = `${formatCount(listed)} listed · ${formatCount(checked)} checked · ${formatCount(unprocessed)} unprocessed · ${plural(cardCount(totals), 'card')}`;
  return paragraphs([
    `${bold(`Crawl ${id} is ${state}`)}: ${counts}`,
    state !== 'finished' && [...rangeBars(crawl.ranges), paceLine(crawl)].join('\n'),
    live && holdNote(live),
    checked > 0 && totalsTable(crawl, withDetails),
    provenance(crawl),
    unprocessed > 0 && describeUnprocessed(crawl),
    state === 'paused' &&
      (crawl.isRestored
        ? `${RESTORED_CRAWL} Otherwise, resume it with: canvass resume ${id} --not-resumed-elsewhere`
        : `To resume it, run: canvass resume ${id}`),
  ]);
}

function totalsTable({ totals, ranges, checked, unprocessed }: CrawlSummary, withDetails: boolean): string {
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
  const cutOff = [
    '  Unprocessed',
    ...[...ranges.map((range) => range.unprocessed), unprocessed].map(formatCount),
    '',
  ];
  return table(
    ['Outcome', ...ranges.map(({ range }) => RANGE_LABELS[range]), 'All', 'Share'],
    [...rows, row(bold('  Checked'), totals), ...(unprocessed > 0 ? [cutOff] : [])],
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
