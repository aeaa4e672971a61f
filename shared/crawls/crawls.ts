import { sum } from '../basics/collections';
import { Problem } from '../basics/errors';
import { formatCount, plural } from '../basics/format';
import type { CdnTotal } from '../census/cdns';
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
  offline: 'No network or DNS connection',
  'non-public-addresses': 'The DNS resolver returns a private address for every name',
  'resolver-strain': 'The DNS resolver is dropping or refusing queries',
  'https-blocked': 'HTTPS is blocked on this network, or your policy site is down',
  'tls-intercepted': 'This network intercepts TLS, or your policy site has a bad certificate',
  'no-site-answers': 'No site can be reached',
  'slow-link': 'Your network connection is overloaded',
  'lost-connections': 'The network is dropping new connections, possibly at an overloaded router',
  'busy-addresses': 'Waiting for servers that host many of the sites',
  'policy-site-down': 'Your policy site does not answer, although other sites do',
  cpu: 'This computer is short of CPU time',
  resources: 'This computer has run out of file descriptors or local ports',
  'disk-full': 'The disk is full',
  'database-locked': 'Another program has locked the database',
  'not-responding': 'The process that runs this crawl is not responding',
  stall: 'The computer slept, Canvass was suspended, or the clock changed',
  crash: 'Canvass crashed or was stopped without a pause',
  restore: 'The crawl was restored from a backup that was made while it ran',
  'failure-run': 'Hundreds of domains in a row failed, although DNS was working',
} as const;

export type InterruptionKind = keyof typeof INTERRUPTION_TEXT;

/** An interruption that lasts, and that the crawl waits out or slows down for. */
export type Hold = Exclude<InterruptionKind, 'stall' | 'crash' | 'restore' | 'failure-run'>;

/** Those in which no new domain is checked. */
export const WAITING_HOLDS: ReadonlySet<Hold> = new Set([
  'offline',
  'non-public-addresses',
  'https-blocked',
  'tls-intercepted',
  'no-site-answers',
  'disk-full',
  'database-locked',
]);

export interface HoldState {
  hold: Hold;
  /** What was seen, as a sentence. It can name hosts, so it is shown and never published. */
  cause: string | null;
}

const WAITING =
  'The crawl is waiting, and will continue automatically. These failures are not counted in the results.';
const SLOWED = 'The crawl has slowed down. Failures that this causes are not counted in the results.';
const WITHOUT_CHECK = 'If the problem is your own site, fix it, or continue without the connectivity check.';

export const HOLD_FIXES = {
  'https-blocked': `Allow port 443 in the firewall, sign in to the network, or use another network. ${WITHOUT_CHECK}`,
  'tls-intercepted': `Use a network without TLS inspection, or ask for this computer to be exempted. ${WITHOUT_CHECK}`,
  'non-public-addresses':
    "A VPN in fake-IP mode does this, and so does a network's login page. Turn that mode off, sign in, or choose another resolver.",
} satisfies Partial<Record<Hold, string>>;

const HOLD_ADVICE: Record<Hold, string> = {
  offline: `${WAITING} If the network is up, pause, and choose another resolver in Settings or with --dns-server.`,
  'resolver-strain': 'The crawl has slowed down, and repeats a failed DNS query before counting it.',
  'non-public-addresses': `${WAITING} ${HOLD_FIXES['non-public-addresses']}`,
  'https-blocked': `${WAITING} ${HOLD_FIXES['https-blocked']}`,
  'tls-intercepted': `${WAITING} ${HOLD_FIXES['tls-intercepted']}`,
  'no-site-answers': `${WAITING} This network may allow HTTPS only to some hosts, or only through a proxy. If so, use another network.`,
  'slow-link': `${SLOWED} For speed, stop other downloads or use a faster connection.`,
  'lost-connections':
    'The crawl now keeps fewer connections open, and reconnects before it counts a failure.',
  'busy-addresses': 'Each address gets only a few requests a second, so that its server is not overloaded.',
  'policy-site-down': 'The crawl continues. Site owners cannot read your policy until it is back.',
  cpu: `${SLOWED} For speed, close other busy programs.`,
  resources: SLOWED,
  'not-responding':
    'It may have been suspended, or be unable to write to the database. Check the terminal or window that started it.',
  'disk-full': 'The crawl is waiting. Free some space, and it will continue automatically.',
  'database-locked': 'The crawl is waiting. Close that program, and the crawl will continue automatically.',
};

export function describeHold({ hold, cause }: Pick<LiveStatus, 'hold' | 'cause'>): string | null {
  return hold && [`${INTERRUPTION_TEXT[hold]}.`, cause, HOLD_ADVICE[hold]].filter(Boolean).join(' ');
}

export function describeBusyAddresses(domains: number, addresses: number): string {
  return `${plural(domains, 'domain')} ${domains === 1 ? 'is' : 'are'} queued for ${formatCount(addresses)} busy ${addresses === 1 ? 'address' : 'addresses'}.`;
}

/** How the operator can tell a waiting crawl that the network is fine. */
export type Override = 'skip-check' | 'confirm-failures';

export const OVERRIDES: Partial<Record<Hold, Override>> = {
  'https-blocked': 'skip-check',
  'tls-intercepted': 'skip-check',
  'no-site-answers': 'confirm-failures',
  'non-public-addresses': 'confirm-failures',
};

export function describeUnprocessed({ unseen }: CrawlSummary): string {
  return [
    'Unprocessed domains were not checked, because of a problem with this computer or its network. They are left out of the results, and this crawl does not retry them.',
    ...describeUnseen(unseen),
  ].join(' ');
}

export const RESTORED_CRAWL =
  'This crawl came from a backup or a copied data folder. If the original crawl was resumed afterwards, resuming this copy would send sites the same requests twice. In that case, use the original folder or a later backup, or delete this crawl.';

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
  /** Null if they were not recorded. */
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

/** Of a crawl that came from a crawl file. */
export interface CrawlOrigin {
  importedAt: string;
  /** Of the file. */
  sha256: string;
  /** Those in which a card had been removed before the export. */
  rangesWithRemovals: Range[];
}

export const MAX_VANTAGE_LENGTH = 200;

/** On one line, and null if it is blank. */
export function checkedVantage(typed = ''): string | null {
  if (typed.length > MAX_VANTAGE_LENGTH)
    throw new Problem('bad-input', `The vantage point is over ${MAX_VANTAGE_LENGTH} characters.`);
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

/** A clock can be wrong, so it decides only where the order of creation says nothing. */
export function isLater(one: CrawlSummary, other: CrawlSummary): boolean {
  return one.origin || other.origin ? one.startedAt > other.startedAt : one.id > other.id;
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
