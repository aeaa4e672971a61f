import { sum } from './collections';
import type { ListProvenance, RangeSize } from './lists';
import type { Classification, Outcome } from './outcomes';
import type { Range } from './ranges';
import type { Identity, NetworkSettings } from './settings';

export type CrawlState = 'running' | 'paused' | 'finished';

export interface Total extends Classification {
  range: Range;
  count: number;
}

export interface RangeProgress extends RangeSize {
  checked: number;
  unprocessed: number;
}

export const INTERRUPTION_TEXT = {
  offline: 'The network or its resolver is away',
  'resolver-strain': 'The resolver is dropping or refusing queries',
  resources: 'This machine has run out of file descriptors or local ports',
  'disk-full': 'The disk is full',
  'database-locked': 'Another program has locked the database',
  stall: 'The machine slept, the process was held up or the clock jumped',
  crash: 'The process ended without pausing',
  'failure-run': 'Hundreds of domains in a row failed although the resolver answered',
} as const;

export type InterruptionKind = keyof typeof INTERRUPTION_TEXT;

/** An interruption that lasts, and that the crawl waits out or slows down for. */
export type Hold = Exclude<InterruptionKind, 'stall' | 'crash'>;

const HOLD_ADVICE: Record<Hold, string> = {
  offline: 'The crawl is waiting, and goes on by itself. No site is blamed.',
  'resolver-strain': 'The crawl has slowed down, and asks again before it counts a DNS failure.',
  resources: 'The crawl has slowed down. No site is blamed.',
  'disk-full': 'The crawl has paused. Free some space, and it goes on by itself.',
  'database-locked': 'The crawl has paused. Close that program, and it goes on by itself.',
  'failure-run':
    'They count as failures of the sites. If a firewall or a login page is in the way, pause now.',
};

export function describeHold(hold: Hold): string {
  return `${INTERRUPTION_TEXT[hold]}. ${HOLD_ADVICE[hold]}`;
}

export const UNPROCESSED_NOTE =
  'Unprocessed domains were cut off by a fault on this side. They are not counted, and are never asked again.';

export interface Interruption {
  kind: InterruptionKind;
  startedAt: string;
  endedAt: string | null;
}

/** One stretch of a crawl, from a start or a resume to a pause or the end. */
export interface CrawlRun {
  startedAt: string;
  endedAt: string | null;
  network: NetworkSettings;
  keyId: string;
  canvassVersion: string;
  runtime: string;
}

export interface LiveStatus {
  /** Domains a second, over the last while. */
  rate: number;
  inFlight: number;
  secondsLeft: number | null;
  hold: Hold | null;
  pausing: boolean;
  /** The 99th percentile of the event loop's delay in this run. */
  loopDelayMs: number;
}

export interface CrawlSummary {
  id: number;
  state: CrawlState;
  listed: number;
  checked: number;
  unprocessed: number;
  totals: Total[];
  ranges: RangeProgress[];
  list: ListProvenance;
  identity: Identity;
  startedAt: string;
  finishedAt: string | null;
  runs: CrawlRun[];
  interruptions: Interruption[];
  live: LiveStatus | null;
}

export interface RecentDomain extends Classification {
  domain: string;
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
