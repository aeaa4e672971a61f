import { groupBy, sum } from '../../shared/basics/collections';
import { CDN_NAMES, describeChallenges } from '../../shared/census/cdns';
import {
  reportedRanges,
  RESTORED_CRAWL,
  cardCount,
  countOf,
  describeUnprocessed,
  type CrawlSummary,
  type Total,
} from '../../shared/crawls/crawls';
import { INTERRUPTION_TEXT } from '../../shared/crawls/holds';
import { formatCount, formatShare, formatTime, plural } from '../../shared/basics/format';
import { listLabel } from '../../shared/crawls/lists';
import { OUTCOMES, OUTCOME_TEXT } from '../../shared/census/outcomes';
import { provenanceOf } from '../../shared/crawls/provenance';
import { RANGE_LABELS } from '../../shared/census/ranges';
import { holdNote, paceLine, rangeBars } from './progress';
import { fields, table } from './table';
import { bold, dim, inColourOf, paragraphs, plain } from './terminal';
import { BREAKDOWN_COLUMNS } from '../../shared/crawls/breakdown';

export function describeCrawl(crawl: CrawlSummary, withDetails = false): string {
  const { id, state, listed, checked, unprocessed, totals, live } = crawl;
  const counts = `${formatCount(listed)} listed · ${formatCount(checked)} checked · ${formatCount(unprocessed)} unprocessed · ${plural(cardCount(totals), 'card')}`;
  return paragraphs([
    `${bold(`Crawl ${id} is ${state}`)}: ${counts}`,
    state !== 'finished' && [...rangeBars(crawl), paceLine(crawl)].join('\n'),
    live && holdNote(live),
    checked > 0 && totalsTable(crawl, withDetails),
    checked > 0 &&
      crawl.list.sample !== null &&
      'These are unweighted counts in the sample. Its edition has estimates for the whole list.',
    ...breakdownTables(crawl),
    cdnTable(crawl),
    describeChallenges(crawl.cdns ?? []),
    provenance(crawl),
    unprocessed > 0 && describeUnprocessed(crawl),
    state === 'paused' &&
      (crawl.isRestored
        ? `${RESTORED_CRAWL} Otherwise, resume it with: canvass resume ${id} --not-resumed-elsewhere`
        : `To resume it, run: canvass resume ${id}`),
  ]);
}

function breakdownTables({ breakdown }: CrawlSummary): string[] {
  return [...groupBy(breakdown ?? [], ({ column }) => column)].map(([column, totals]) =>
    table(
      [plain(column), ...BREAKDOWN_COLUMNS.slice(1).map(([heading]) => heading)],
      totals.map((total) => BREAKDOWN_COLUMNS.map(([, cell]) => plain(cell(total)))),
    ),
  );
}

function cdnTable({ cdns }: CrawlSummary): string | null {
  const rows = cdns?.map(({ name, domains, cards, challenged }) => [
    CDN_NAMES[name],
    ...[domains, cards, challenged].map(formatCount),
  ]);
  return rows?.length ? table(['CDN', 'Domains', 'Cards', 'Challenged'], rows) : null;
}

function totalsTable(crawl: CrawlSummary, withDetails: boolean): string {
  const { totals, checked, unprocessed } = crawl;
  const ranges = reportedRanges(crawl);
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
    crawls.map(({ id, state, origin, startedAt, list, listed, checked, totals }) => [
      String(id),
      origin ? 'imported' : state,
      formatTime(startedAt),
      plain(listLabel(list)),
      ...[listed, checked, cardCount(totals)].map(formatCount),
    ]),
  );
}
