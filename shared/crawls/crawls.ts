import { sum } from '../basics/collections';
import { badInput } from '../basics/errors';
import { formatCount, plural } from '../basics/format';
import type { CdnTotal } from '../census/cdns';
import { describeUnseen, type RunConditions, type UnseenTotal } from './conditions';
import type { Hold, HoldState, Interruption } from './holds';
import type { ListProvenance, RangeSize } from './lists';
import type { Classification, Outcome } from '../census/outcomes';
import type { Range } from '../census/ranges';
import type { Identity, NetworkSettings } from '../settings/settings';
import type { BreakdownTotal } from './breakdown';

export type CrawlState = 'running' | 'paused' | 'finished';

export interface Total extends Classification {
  range: Range;
  count: number;
}

export interface RangeProgress extends RangeSize {
  checked: number;
  unprocessed: number;
}

export function describeUnprocessed({ unseen, unprocessed }: CrawlSummary): string {
  const unexplained = unprocessed - sum(unseen, ({ count }) => count);
  return [
    'Unprocessed domains were not checked. They are left out of the results, and this crawl does not retry them.',
    ...describeUnseen(unseen),
    ...(unexplained > 0 ? [`No cause was recorded for ${formatCount(unexplained)} of them.`] : []),
  ].join(' ');
}

/** What finishing it now would do. */
export function describeFinishing({ state, listed, checked, unprocessed }: CrawlSummary): string {
  const left = plural(listed - checked - unprocessed, 'domain');
  return `This leaves ${state === 'running' ? `up to ${left}` : left} of ${formatCount(listed)} unprocessed, and the crawl cannot be resumed afterwards. Its edition will say that it was finished early.`;
}

export const RESTORED_CRAWL =
  'This crawl came from a backup or a copied data folder. If the original crawl was resumed afterwards, resuming this copy would send sites the same requests twice. In that case, use the original folder or a later backup, or delete this crawl.';

/** For whatever exports or compares it. Null if it has finished. */
export function describeUnfinished({ id, state, checked, listed }: CrawlSummary): string | null {
  if (state === 'finished') return null;
  return `Crawl ${id} has not finished: it has checked ${formatCount(checked)} of ${formatCount(listed)} domains, so its figures are partial.`;
}

/** One stretch of a crawl, from a start or a resume to a pause or the end. */
export interface CrawlRun {
  startedAt: string;
  endedAt: string | null;
  network: NetworkSettings;
  keyId: string;
  canvassVersion: string;
  runtime: string;
  /** Null if they were not recorded. */
  conditions: RunConditions | null;
}

export interface LiveStatus {
  /** Domains a second, over the last while. */
  rate: number;
  inFlight: number;
  /** The domains that wait for a busy, slowed or stopped provider. */
  waiting: number;
  secondsLeft: number | null;
  hold: Hold | null;
  cause: HoldState['cause'];
  pausing: boolean;
  /** The 99th percentile of the event loop's delay in this run. */
  loopDelayMs: number;
}

/** Of a crawl that came from a crawl file. */
export interface CrawlOrigin {
  importedAt: string;
  /** Of the file. */
  sha256: string;
  /** Those in which a card had been removed before the export. */
  rangesWithRemovals: Range[];
  /** Set if the file's unchecked places include those of opted-out and removed sites. */
  listsAllUnchecked?: boolean;
}

export const MAX_VANTAGE_LENGTH = 200;

/** On one line, and null if it is blank. */
export function checkedVantage(typed = ''): string | null {
  if (typed.length > MAX_VANTAGE_LENGTH)
    throw badInput(`The vantage point is over ${MAX_VANTAGE_LENGTH} characters.`);
  return typed.replace(/[\s\p{Cc}]+/gu, ' ').trim() || null;
}

export interface CrawlSummary {
  id: number;
  /** It never changes, and no other crawl has it. */
  uid: string;
  state: CrawlState;
  listed: number;
  checked: number;
  unprocessed: number;
  totals: Total[];
  unseen: UnseenTotal[];
  /** The domains whose answer was a bot challenge. Like `cdns`, it is null if it was not recorded from the start. */
  challenged: number | null;
  /** Largest first. */
  cdns: CdnTotal[] | null;
  /** The domains without a card whose card path redirects to another host. Like `breakdown`, it is null if it was not recorded. */
  redirectedOffSite: number | null;
  breakdown: BreakdownTotal[] | null;
  ranges: RangeProgress[];
  list: ListProvenance;
  identity: Identity;
  startedAt: string;
  finishedAt: string | null;
  runs: CrawlRun[];
  interruptions: Interruption[];
  live: LiveStatus | null;
  /** It came unfinished from a backup or a copied folder, and resumes only if the operator confirms that it was not resumed elsewhere. */
  isRestored: boolean;
  /** Where it ran, in the operator's words. */
  vantage: string | null;
  /** Null if it was run in this data folder. */
  origin: CrawlOrigin | null;
}

/** By their dates, since an import or a restore gives a crawl any number. */
export function isLater(one: CrawlSummary, other: CrawlSummary): boolean {
  return one.startedAt === other.startedAt ? one.id > other.id : one.startedAt > other.startedAt;
}

export function describeOrigin({ origin, identity, vantage }: CrawlSummary): string | null {
  return origin && `Imported from ${identity.token}${vantage ? ` (${vantage})` : ''}`;
}

/** The ranges by which results are reported. A list without ranks has none. */
export function reportedRanges({ list, ranges }: CrawlSummary): RangeProgress[] {
  return list.isRanked === false ? [] : ranges;
}

/** A row for each reported range, or else one without a range for the whole list. */
export function progressOf(
  crawl: CrawlSummary,
): (Pick<RangeProgress, 'listed' | 'checked' | 'unprocessed'> & { range?: Range })[] {
  const { listed, checked, unprocessed, list, ranges } = crawl;
  return list.isRanked === false ? [{ listed, checked, unprocessed }] : ranges;
}

export interface RecentDomain extends Classification {
  domain: string;
  range: Range;
}

export interface ThroughputPoint {
  /** Milliseconds since the epoch. */
  at: number;
  rate: number;
  inFlight: number;
}

export function countOf(totals: readonly Total[], where: { outcome?: Outcome; range?: Range }): number {
  const { outcome, range } = where;
  return sum(totals, (total) =>
    (!outcome || total.outcome === outcome) && (!range || total.range === range) ? total.count : 0,
  );
}

export function cardCount(totals: readonly Total[], range?: Range): number {
  return countOf(totals, { outcome: 'card-v1', range }) + countOf(totals, { outcome: 'card-v0.3', range });
}
