// What the log says of our own side right now.
import { sum } from '../../shared/basics/collections';
import type { Failure } from '../../shared/probes/trace';
import type { Handshake, LookUp, Observations } from './observations';
import { EVIDENCE, LOSS, SLOW_LINK } from './tuning';

/** A fault that a check of our own has shown. */
export interface Outage {
  kind: 'no-answer' | 'non-public' | 'lost-connection' | 'bad-certificate';
  since: number;
  /** False while only the policy site is known to fail. */
  isCertain: boolean;
  /** Of the connectivity check. */
  failure?: Failure;
}

const isAnswered = ({ result }: LookUp): boolean => result === 'public' || result === 'no-address';
export const hasFailed = ({ result }: Handshake): boolean =>
  result !== 'open' && result !== 'verified' && result !== 'unsent';
const distinct = <T>(items: readonly T[], keyOf: (item: T) => unknown): number =>
  new Set(items.map(keyOf)).size;

/** Notes in the log what is wrong now, and gives the reason why nothing can be learnt about sites, if there is one. */
export function diagnose(log: Observations, now: number): Outage | null {
  const outage = resolverOutage(log) ?? pathOutage(log);
  log.mark(log.outages, outage?.since ?? null, now);
  log.mark(log.slowSpells, slowSince(log), now);
  const hasJustRecovered = now - log.recoveredAt.handshake < EVIDENCE.stalledMs;
  if (hasJustRecovered && isLosingConnections(log, -Infinity, now)) log.losingAt = now;
  if (areRequestsStuck(log, now)) log.stuckAt = now;
  return outage;
}

function resolverOutage(log: Observations): Outage | null {
  const [first, ...later] = log.dnsChecks.trailing(({ result }) => result === 'unanswered');
  // A resolver may refuse random names alone, and other names are the better evidence.
  const others = first && log.lookUps.between((later.at(-1) ?? first).startedAt);
  if (others && !mostlyAnswered(others.slice(-EVIDENCE.neighbours.wide)))
    return { kind: 'no-answer', since: Math.min(first.startedAt, log.heardAt.any), isCertain: true };
  const isNonPublic = ({ result }: LookUp): boolean => result === 'non-public';
  const isEveryName =
    log.latest.publicLookUp === -Infinity &&
    log.dnsChecks.trailing(isNonPublic).length > 0 &&
    log.lookUps.between(-Infinity).some(isNonPublic);
  return isEveryName ? { kind: 'non-public', since: -Infinity, isCertain: true } : null;
}

function pathOutage(log: Observations): Outage | null {
  const since = log.latest.handshake[log.family];
  const check = lostChecks(log).at(-1);
  if (!check || check.startedAt < since || isPolicySiteDown(log)) return null;
  const passed = log.httpsChecks.between(since).findLast(({ result }) => result === 'verified');
  return {
    kind: check.result === 'certificate' ? 'bad-certificate' : 'lost-connection',
    since: passed?.startedAt ?? since,
    isCertain: since === -Infinity && log.handshakes.between(since).some(hasFailed),
    failure: check.failure,
  };
}

export function mostlyAnswered(lookUps: readonly LookUp[]): boolean {
  const { fewest, share } = EVIDENCE.answered;
  return lookUps.filter(isAnswered).length >= Math.max(fewest, share * lookUps.length);
}

/** The address of the latest failed connections, if they all went to one. */
export function soleFailingAddress(log: Observations): string | null {
  const latest = log.handshakes.between(-Infinity).filter(hasFailed).slice(-EVIDENCE.neighbours.nearCrowd);
  const isSole = distinct(latest, ({ host }) => host) > 1 && distinct(latest, ({ address }) => address) === 1;
  return (isSole && latest[0]?.address) || null;
}

export function lostChecks(log: Observations): Handshake[] {
  return log.httpsChecks.trailing(({ result }) => result !== 'verified').filter(hasFailed);
}

/** Whether the connectivity check fails, and has done so while sites could be reached. */
export function isPolicySiteDown(log: Observations): boolean {
  return lostChecks(log).some((check) => check.wasSiteReached);
}

/** Whether many requests in a row have gone unanswered for a while, so that idle connections may be dead too. */
function areRequestsStuck(log: Observations, now: number): boolean {
  const since = Math.max(log.latest.request, now - LOSS.recentMs);
  const { requests, afterMs } = EVIDENCE.stuck;
  return (
    log.requests.between(since, now - afterMs).filter(({ result }) => result === 'open').length >= requests
  );
}

/** When the local connection became slow, if every handshake has been slow for a while. */
export function slowSince(log: Observations, since = -Infinity): number | null {
  const slowRun = log.slowRun.filter(({ startedAt }) => startedAt > since);
  const [first, last] = [slowRun[0], slowRun.at(-1)];
  const { fewest, checkWeight, lastsMs } = SLOW_LINK.run;
  if (!first || !last || last.endedAt - first.endedAt < lastsMs) return null;
  const checks = log.httpsChecks.between(first.startedAt - 1).filter(({ isSlow }) => isSlow).length;
  return slowRun.length + (checkWeight - 1) * checks >= fewest ? first.startedAt : null;
}

/** The share of recent DNS queries that were lost, estimated from the lookups that were answered in the end. */
export function dnsLoss(log: Observations, now: number): { rate: number; isStrained: boolean } {
  if (now - log.recoveredAt.lookUp > LOSS.recentMs) return { rate: 0, isStrained: false };
  const answered = [log.lookUps, log.dnsChecks]
    .flatMap((series) => series.between(now - EVIDENCE.longestAttemptMs))
    .filter((each) => isAnswered(each) && each.endedAt > now - LOSS.recentMs);
  const lost = sum(answered, ({ lostQueries }) => lostQueries);
  const rate = lost / (lost + answered.length + LOSS.strayQueries);
  return { rate, isStrained: rate > LOSS.strainedShare && lost >= LOSS.strayQueries };
}

/** Whether new connections since `since` were lost in the local network: they worked when TCP or we tried again. */
export function isLosingConnections(log: Observations, since: number, now: number): boolean {
  const recent = log.handshakes.between(Math.max(since, now - LOSS.connectionsOverMs));
  const verified = recent.filter(({ result }) => result === 'verified');
  const recovered = verified.filter(({ attempt }) => attempt === 'retry').length;
  if (recovered >= LOSS.recovered.fewest && recovered > LOSS.recovered.share * verified.length) return true;
  const stalled = verified.filter(({ wasStalled }) => wasStalled);
  return (
    stalled.length > LOSS.stalled.share * verified.length &&
    distinct(stalled, ({ startedAt }) => Math.floor(startedAt / 1_000)) >= LOSS.stalled.seconds
  );
}
