import { groupBy } from '../../shared/basics/collections';
import { formatCount, formatDuration, formatShare, formatTime, plural } from '../../shared/basics/format';
import { cdnColumns, describeChallenges } from '../../shared/census/cdns';
import { OUTCOME_TEXT, OUTCOMES } from '../../shared/census/outcomes';
import { RANGE_LABELS } from '../../shared/census/ranges';
import { BREAKDOWN_COLUMNS } from '../../shared/crawls/breakdown';
import {
  cardCount,
  countOf,
  describeUnprocessed,
  progressOf,
  reportedRanges,
  RESTORED_CRAWL,
  type CrawlSummary,
  type LiveStatus,
  type Total,
} from '../../shared/crawls/crawls';
import { describeHold, INTERRUPTION_TEXT, OVERRIDES, type Override } from '../../shared/crawls/holds';
import { listLabel } from '../../shared/crawls/lists';
import { provenanceOf } from '../../shared/crawls/provenance';
import { bold, dim, fields, inColourOf, paragraphs, plain, table, tableOf } from './terminal';

export function describeCrawl(crawl: CrawlSummary, withDetails = false): string {
  const { id, state, listed, checked, unprocessed, totals, live, cdns } = crawl;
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
    cdns !== null && cdns.length > 0 && tableOf(cdnColumns(checked), cdns),
    describeChallenges(cdns ?? []),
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
      .sort(([, a], [, b]) => countOf(b, {}) - countOf(a, {}))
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
  return fields([...provenanceOf(crawl), ...troubles]);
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

const BAR_WIDTH = 28;

const OVERRIDE_TEXT: Record<Override, string> = {
  'skip-check': 'To continue without it, pause the crawl and run: canvass resume --no-control',
  'confirm-failures': 'If the sites really are down, pause, and run: canvass resume --sites-are-down',
};

export function rangeBars(crawl: CrawlSummary): string[] {
  const ranges = progressOf(crawl).map((row) => ({
    ...row,
    label: row.range ? RANGE_LABELS[row.range] : 'All',
  }));
  const labelWidth = Math.max(...ranges.map(({ label }) => label.length));
  const countWidth = Math.max(...ranges.map(({ listed }) => formatCount(listed).length));
  return ranges.map(({ label, listed, checked, unprocessed }) => {
    const done = checked + unprocessed;
    const bar = '█'.repeat(Math.floor((BAR_WIDTH * done) / listed)).padEnd(BAR_WIDTH, '░');
    return `${label.padStart(labelWidth)}  ${bar}  ${formatCount(done).padStart(countWidth)} of ${formatCount(listed)}`;
  });
}

export function paceLine({ listed, checked, unprocessed, live }: CrawlSummary): string {
  const parts = [`${formatShare(checked + unprocessed, listed)} done`];
  if (live) parts.push(`${formatCount(live.rate)} domains/s`, `${plural(live.inFlight, 'open request')}`);
  if (live?.waiting) parts.push(`${formatCount(live.waiting)} waiting for their servers`);
  if (live?.pausing) parts.push('pausing');
  else if (live?.secondsLeft) parts.push(`${formatDuration(live.secondsLeft)} left`);
  return parts.join(' · ');
}

export function holdNote(live: LiveStatus): string | null {
  const override = live.hold && OVERRIDES[live.hold];
  return live.hold && plain(`${describeHold(live)}${override ? ` ${OVERRIDE_TEXT[override]}` : ''}`);
}
