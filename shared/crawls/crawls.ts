import { sum } from '../basics/collections';
import { formatCount } from '../basics/format';
import { describeUnseen, type RunConditions, type UnseenTotal } from './conditions';
import type { ListProvenance, RangeSize } from './lists';
import type { Classification, Outcome } from '../census/outcomes';
import type { Range } from '../census/ranges';
import type { Identity, NetworkSettings } from '../settings/settings';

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
  'https-blocked': 'HTTPS does not get through, or your own site is down',
  'tls-intercepted': 'Something inspects TLS, or your own site has a bad certificate',
  'no-site-answers': 'No site can be reached, and there is no control to say why',
  'slow-link': 'The link is not keeping up',
  'lost-connections': 'The network is losing new connections, as a crowded router does',
  cpu: 'This machine is short of CPU time',
  resources: 'This machine has run out of file descriptors or local ports',
  'disk-full': 'The disk is full',
  'database-locked': 'Another program has locked the database',
  stall: 'The machine slept, the process was held up or the clock jumped',
  crash: 'The process ended without pausing',
  restore: 'The crawl was restored from a backup that was made while it ran',
  'failure-run': 'Hundreds of domains in a row failed although the resolver answered',
} as const;

export type InterruptionKind = keyof typeof INTERRUPTION_TEXT;

/** An interruption that lasts, and that the crawl waits out or slows down for. */
export type Hold = Exclude<InterruptionKind, 'stall' | 'crash' | 'restore'>;

export interface HoldState {
  hold: Hold;
  /** What was seen, as a sentence. It can name hosts, so it is shown and never published. */
  cause: string | null;
}

const WAITING = 'The crawl is waiting, and goes on by itself. No site is blamed.';
const SLOWED = 'The crawl has slowed down. No site is blamed.';
const WITHOUT_CONTROL = 'If the fault lies with your own site, mend it, or go on without the control.';

/** For the holds that the control raises. */
export const HOLD_CURES = {
  'https-blocked': `Let port 443 through the firewall, sign in to the network, or use another. ${WITHOUT_CONTROL}`,
  'tls-intercepted': `Use a network that leaves TLS alone, or have this machine exempted. ${WITHOUT_CONTROL}`,
} satisfies Partial<Record<Hold, string>>;

const HOLD_ADVICE: Record<Hold, string> = {
  offline: `${WAITING} If the network is up, pause, and choose another resolver in Settings or with --dns-server.`,
  'resolver-strain': 'The crawl has slowed down, and asks again before it counts a DNS failure.',
  'https-blocked': `${WAITING} ${HOLD_CURES['https-blocked']}`,
  'tls-intercepted': `${WAITING} ${HOLD_CURES['tls-intercepted']}`,
  'no-site-answers':
    'The crawl waits up to half a minute, dials them again, and then counts their failures. If a firewall is in the way, pause now.',
  'slow-link': `${SLOWED} For speed, stop other downloads or use a faster link.`,
  'lost-connections': 'The crawl keeps fewer open, and dials again before it counts a failure.',
  cpu: `${SLOWED} For speed, close other busy programs.`,
  resources: SLOWED,
  'disk-full': 'The crawl has paused. Free some space, and it goes on by itself.',
  'database-locked': 'The crawl has paused. Close that program, and it goes on by itself.',
  'failure-run':
    'They count as failures of the sites. If a firewall or a login page is in the way, pause now.',
};

export function describeHold({ hold, cause }: Pick<LiveStatus, 'hold' | 'cause'>): string | null {
  return hold && [`${INTERRUPTION_TEXT[hold]}.`, cause, HOLD_ADVICE[hold]].filter(Boolean).join(' ');
}

/** Whether the operator can end this hold by going on without the control. */
export function isHeldByControl(hold: Hold | null): boolean {
  return hold !== null && hold in HOLD_CURES;
}

export function describeUnprocessed({ unseen }: CrawlSummary): string {
  return [
    'Unprocessed domains were cut off by a fault on this side, or could not be seen from here. They are not counted, and are never asked again.',
    ...describeUnseen(unseen),
  ].join(' ');
}

export const RESTORED_CRAWL =
  'This crawl came from a backup, and cannot know what was asked since. If it went on in another data folder, resuming here would ask sites twice: restore a later backup instead, or delete it.';

/** For whatever exports or compares it. Null if it has finished. */
export function describeUnfinished({ id, state, checked, listed }: CrawlSummary): string | null {
  if (state === 'finished') return null;
  return `Crawl ${id} has not finished: it has checked ${formatCount(checked)} of ${formatCount(listed)} domains, so its figures are partial.`;
}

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
  /** Null for a run of a release that did not record them. */
  conditions: RunConditions | null;
}

export interface LiveStatus {
  /** Domains a second, over the last while. */
  rate: number;
  inFlight: number;
  secondsLeft: number | null;
  hold: Hold | null;
  cause: HoldState['cause'];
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
  unseen: UnseenTotal[];
  ranges: RangeProgress[];
  list: ListProvenance;
  identity: Identity;
  startedAt: string;
  finishedAt: string | null;
  runs: CrawlRun[];
  interruptions: Interruption[];
  live: LiveStatus | null;
  /** It came unfinished from a backup, and resumes only on the operator's word that it did not go on elsewhere. */
  isRestored: boolean;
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
