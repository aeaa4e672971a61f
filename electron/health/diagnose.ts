// What the log says of our own side right now.
import { sum } from '../../shared/basics/collections';
import type { Failure } from '../../shared/probes/trace';
import { familyOf } from '../net/address-guard';
import type { Handshake, LookUp, Observations } from './observations';

export interface Outage {
  kind: 'offline' | 'non-public-addresses' | 'https-blocked' | 'tls-intercepted' | 'no-site-answers';
  since: number;
  /** False while only the policy site is known to fail. */
  isCertain: boolean;
  /** Of the connectivity check, if that failed too. */
  failure?: Failure | null;
}

/** So many failures with no success between them are no chance, even where a fifth of all sites fail. */
const MANY = 10;
/** A shorter block only makes sites be tried again. */
const SHORTEST_BLOCK_MS = 2_000;
const RECENT_MS = 4_000;
const STRAINED_LOSS_RATE = 0.1;

const isAnswered = ({ result }: LookUp): boolean => result === 'public' || result === 'no-address';
export const hasFailed = ({ result }: Handshake): boolean =>
  result !== 'open' && result !== 'verified' && result !== 'unsent';
const distinct = <T>(items: readonly T[], keyOf: (item: T) => unknown): number =>
  new Set(items.map(keyOf)).size;

/** Notes in the log what is wrong now, and gives the reason why nothing can be learnt about sites, if there is one. */
export function diagnose(log: Observations, now: number): Outage | null {
  const outage = resolverOutage(log, now) ?? pathOutage(log, now);
  log.mark(log.outages, outage?.since ?? null, now);
  log.mark(log.slowSpells, slowSince(log), now);
  if (now - log.recoveredAt.handshake < 1_000 && isLosingConnections(log, -Infinity, now)) log.losingAt = now;
  if (areRequestsStuck(log, now)) log.stuckAt = now;
  return outage;
}

function resolverOutage(log: Observations, now: number): Outage | null {
  const [first, ...later] = log.dnsChecks.trailing(({ result }) => result === 'failed');
  // A resolver may refuse random names alone, and other names are the better evidence.
  if (first && !mostlyAnswered(log.lookUps.between((later.at(-1) ?? first).startedAt).slice(-32)))
    return { kind: 'offline', since: Math.min(first.startedAt, log.heardAt.any), isCertain: true };
  const since = log.latest.publicLookUp;
  const run = nonPublicRun(log);
  const isLasting = isManyNonPublic(log) && now - (run[0]?.startedAt ?? now) > SHORTEST_BLOCK_MS;
  const isCheckNonPublic =
    since === -Infinity && log.dnsChecks.trailing(({ result }) => result === 'non-public').length > 0;
  return isLasting || (isCheckNonPublic && run.length > 0)
    ? { kind: 'non-public-addresses', since, isCertain: true }
    : null;
}

function pathOutage(log: Observations, now: number): Outage | null {
  const since = log.latest.handshake[log.family];
  const run = failingRun(log);
  const isMany = isManyFailing(log) && now - (run[0]?.startedAt ?? now) > SHORTEST_BLOCK_MS;
  const check = lostChecks(log).at(-1);
  if (!check || check.startedAt < since || isPolicySiteDown(log))
    return isMany ? { kind: 'no-site-answers', since, isCertain: true } : null;
  return {
    kind: check.result === 'certificate' ? 'tls-intercepted' : 'https-blocked',
    since: Math.max(
      since,
      log.httpsChecks.between(since).findLast(({ result }) => result === 'verified')?.startedAt ?? since,
    ),
    isCertain:
      distinct(failingRun(log, ['first', 'known-dead']), ({ host }) => host) >= MANY ||
      (since === -Infinity && run.length > 0),
    failure: check.failure,
  };
}

export function mostlyAnswered(lookUps: readonly LookUp[]): boolean {
  return lookUps.filter(isAnswered).length >= Math.max(6, 0.75 * lookUps.length);
}

function nonPublicRun(log: Observations): LookUp[] {
  return log.lookUps.between(log.latest.publicLookUp).filter(({ result }) => result === 'non-public');
}

/** Whether many names in a row have got only non-public addresses, as from a VPN in fake-IP mode. */
export function isManyNonPublic(log: Observations): boolean {
  return (
    !(log.failuresConfirmed && log.latest.publicLookUp === -Infinity) && nonPublicRun(log).length >= MANY
  );
}

/** The failed connections since the last success in the main family. Trying a site again says nothing new. */
function failingRun(log: Observations, attempts: Handshake['attempt'][] = ['first']): Handshake[] {
  return log.handshakes
    .between(log.latest.handshake[log.family])
    .filter(
      (each) =>
        hasFailed(each) &&
        attempts.includes(each.attempt) &&
        (familyOf(each.address) === log.family || each.result === 'no-route'),
    );
}

/** Whether connections to many different addresses have failed, and none has succeeded since. */
export function isManyFailing(log: Observations): boolean {
  const since = log.latest.handshake[log.family];
  const run = failingRun(log);
  if (run.length < MANY || (log.failuresConfirmed && since === -Infinity)) return false;
  if (distinct(run, ({ address }) => address) >= MANY) return true;
  // With no check to go by, the names on an address that has just worked count too.
  if (log.hasPolicySite && !isPolicySiteDown(log)) return false;
  const worked = new Set(
    log.handshakes
      .between(since - RECENT_MS, since)
      .map((each) => each.result === 'verified' && each.address),
  );
  return (
    distinct(
      run.filter(({ address }) => worked.has(address)),
      ({ host }) => host,
    ) >= MANY
  );
}

export function lostChecks(log: Observations): Handshake[] {
  return log.httpsChecks.trailing(({ result }) => result !== 'verified').filter(hasFailed);
}

/** Whether the connectivity check fails, and has done so while sites could be reached. */
export function isPolicySiteDown(log: Observations): boolean {
  return lostChecks(log).some((check) => check.hadCompany);
}

/** Whether many requests in a row have gone unanswered for a while, so that idle connections may be dead too. */
function areRequestsStuck(log: Observations, now: number): boolean {
  const since = Math.max(log.latest.request, now - RECENT_MS);
  return log.requests.between(since, now - 1_500).filter(({ result }) => result === 'open').length >= MANY;
}

/** When the local connection became slow, if every handshake has been slow for a second. A check counts as four sites. */
export function slowSince(log: Observations, since = -Infinity): number | null {
  const slowRun = log.slowRun.filter(({ startedAt }) => startedAt > since);
  const [first, last] = [slowRun[0], slowRun.at(-1)];
  if (!first || !last || last.endedAt - first.endedAt < 1_000) return null;
  const checks = log.httpsChecks.between(first.startedAt - 1).filter(({ isSlow }) => isSlow).length;
  return slowRun.length + 3 * checks >= 8 ? first.startedAt : null;
}

/** The share of recent DNS queries that were lost, estimated from the lookups that were answered in the end. */
export function dnsLoss(log: Observations, now: number): { rate: number; isStrained: boolean } {
  if (now - log.recoveredAt.lookUp > RECENT_MS) return { rate: 0, isStrained: false };
  const answered = [log.lookUps, log.dnsChecks]
    .flatMap((series) => series.between(now - 3 * RECENT_MS))
    .filter((each) => isAnswered(each) && each.endedAt > now - RECENT_MS);
  const lost = sum(answered, ({ lostQueries }) => lostQueries);
  // The four keep one or two stray losses from reading as a rate.
  const rate = lost / (lost + answered.length + 4);
  return { rate, isStrained: rate > STRAINED_LOSS_RATE && lost >= 4 };
}

/** Whether new connections since `since` were lost in the local network: they worked when TCP or we tried again. */
export function isLosingConnections(log: Observations, since: number, now: number): boolean {
  const recent = log.handshakes.between(Math.max(since, now - 2 * RECENT_MS));
  const verified = recent.filter(({ result }) => result === 'verified');
  const recovered = verified.filter(({ attempt }) => attempt === 'retry').length;
  if (recovered >= 3 && recovered > 0.02 * verified.length) return true;
  // A short break stalls many at once, and a full router stalls them all the time.
  const stalled = verified.filter(({ wasStalled }) => wasStalled);
  return (
    stalled.length > 0.15 * verified.length &&
    distinct(stalled, ({ startedAt }) => Math.floor(startedAt / 1_000)) >= 3
  );
}
