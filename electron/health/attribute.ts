// The rule for whether a failure counts against a site. It does only if our side worked at the time:
//
//  1. Nothing is known to have gone wrong here while it lasted: no sleep, no outage, and for a timeout no slow link.
//  2. Something like it succeeded afterwards: first with another site, and failing that in a check of our own.
//  3. It is not one of a crowd. A lookup or a connection among many failures is tried again, since that repeats no
//     request. A request is not the site's failure if all open connections ended with it.
//
// A failure that passes may still be a shared server's answer to our pace: see address-limit.ts.
import type { BlindSpot } from '../../shared/crawls/conditions';
import { familyOf } from '../net/address-guard';
import {
  dnsLoss,
  hasFailed,
  isManyFailing,
  isManyNonPublic,
  isPolicySiteDown,
  mostlyAnswered,
} from './diagnose';
import { overlaps, type Handshake, type LookUp, type Observations, type Request } from './observations';

/** `since` is the earliest time at which a fault of ours could have caused it. */
export type Suspect = { since: number } & (
  | /** `queries` went unanswered, in `tries` lookups. */
    { stage: 'dns'; attempt: LookUp; tries: number; queries: number }
    /** `tries` holds the site's failed connections, this one last. */
  | { stage: 'connect'; attempt: Handshake; tries: readonly Handshake[] }
  /** `aliveAt` is when its connection was last known to work. */
  | { stage: 'request'; attempt: Request; aliveAt: number }
);

export type Check = 'dns' | 'https';

export type Verdict =
  | { kind: 'site' }
  | { kind: 'local' }
  /** This machine cannot reach the site's address family. */
  | { kind: 'unreachable'; cause: BlindSpot }
  | { kind: 'try-again' }
  /** There is not yet enough evidence. `check` is the extra traffic that would supply it. */
  | { kind: 'wait'; check?: Check };

const SITE: Verdict = { kind: 'site' };
const LOCAL: Verdict = { kind: 'local' };
const TRY_AGAIN: Verdict = { kind: 'try-again' };
const WAIT: Verdict = { kind: 'wait' };

/** Of an attempt's 32 neighbours in time, 8 failing make a crowd. */
const NEIGHBOURS = 32;
const CROWD = 8;
const NEARBY_MS = 2_000;
/** No other site will supply evidence if none has been tried for this long. */
const IDLE_MS = 400;
const LONGEST_WAIT_FOR_SITES_MS = 10_000;
/** How long a network that has lost connections is distrusted. */
const LOSS_MEMORY_MS = 30_000;
const MOST_TRIES = 8;
const TOLERATED_DOUBT = 1e-7;

export function attribute(suspect: Suspect, log: Observations, now: number): Verdict {
  const { since, attempt } = suspect;
  const failure = suspect.stage === 'connect' ? suspect.attempt.failure : null;
  const isTimeout = failure ? failure.outcome === 'timeout' : attempt.result === 'timeout';
  // An unanswered SYN is settled by the SYNs that followed it, however long we waited.
  const until = failure?.detail === 'connect' ? attempt.startedAt : attempt.endedAt;

  if (log.brokeAt >= since || overlaps(log.outages, since, until)) return LOCAL;
  if (isTimeout && overlaps(log.slowSpells, since, until)) return LOCAL;

  if (suspect.stage === 'dns')
    return resolverEvidence(suspect.attempt, log, now) ?? amongLookUps(suspect, log, now);
  const lacking = pathEvidence(suspect, { until, isTimeout }, log, now);
  if (lacking) return lacking;
  return suspect.stage === 'connect'
    ? amongConnections(suspect, log, now)
    : amongRequests(suspect.attempt, suspect.aliveAt, log, now);
}

/** Null if the resolver is shown to have worked after a lookup. */
function resolverEvidence(lookUp: LookUp, log: Observations, now: number): Verdict | null {
  const { startedAt, endedAt, result } = lookUp;
  if (result === 'non-public') {
    if (log.latest.publicLookUp <= startedAt && awaitsOtherSites(log, endedAt, now)) return WAIT;
    // Only a check can show that the resolver gives this address for names that do not exist.
    return dnsCheckAfter(log.latest.publicLookUp > startedAt ? -Infinity : endedAt, log);
  }
  // A cache can answer some names when all else is gone.
  if (!mostlyAnswered(log.lookUps.around(lookUp, NEIGHBOURS, NEARBY_MS))) return dnsCheckAfter(endedAt, log);
  if (log.latest.lookUp >= endedAt) return null;
  return now - endedAt < IDLE_MS ? WAIT : dnsCheckAfter(endedAt, log);
}

/** Null if the path to the site is shown to have worked after a failure. */
function pathEvidence(
  { stage, attempt }: Exclude<Suspect, { stage: 'dns' }>,
  { until, isTimeout }: { until: number; isTimeout: boolean },
  log: Observations,
  now: number,
): Verdict | null {
  const { latest } = log;
  // Whoever answered, the route to them works.
  const hasRoute = attempt.result !== 'lost' && attempt.result !== 'no-route';
  const family = hasRoute ? log.family : familyOf(attempt.address);
  if (latest.handshake[family] >= until && (!isTimeout || latest.quickHandshake >= until)) return null;
  if (stage === 'request' && !isTimeout && latest.request >= until) return null;
  if (awaitsOtherSites(log, attempt.endedAt, now)) return WAIT;

  const canCheck = log.hasPolicySite && !isPolicySiteDown(log);
  const [check] = log.httpsChecks.between(until).filter(({ isSlow }) => !(isSlow && isTimeout));
  const isUnproven =
    attempt.result === 'no-route' ||
    (family !== log.family && latest.handshake[family] < until - LOSS_MEMORY_MS);
  if (isUnproven) {
    // Nothing shows that this family works here. That is a blind spot if the rest of the network does work.
    const isElsewhere = Math.max(latest.handshake[4], latest.handshake[6]) >= until;
    return (
      (isElsewhere ? null : dnsCheckAfter(until, log)) ?? {
        kind: 'unreachable',
        cause: family === 6 ? 'no-ipv6' : 'no-ipv4',
      }
    );
  }
  if (!canCheck) return dnsCheckAfter(until, log);
  if (!check || check.result === 'open') return { kind: 'wait', check: 'https' };
  return check.result === 'verified' ? null : LOCAL;
}

function dnsCheckAfter(time: number, log: Observations): Verdict | null {
  const [check] = log.dnsChecks.between(time);
  if (!check || check.result === 'open') return { kind: 'wait', check: 'dns' };
  return check.result === 'failed' && time > -Infinity ? LOCAL : null;
}

/** Whether other sites are about to supply evidence, or to show an outage. */
function awaitsOtherSites(log: Observations, failedAt: number, now: number): boolean {
  if (now - failedAt > LONGEST_WAIT_FOR_SITES_MS) return false;
  const isRecent = ({ endedAt }: Handshake): boolean => now - endedAt < IDLE_MS;
  return (
    log.lookUps.between(now - IDLE_MS).length > 0 ||
    log.handshakes.between(now - LONGEST_WAIT_FOR_SITES_MS).findLastIndex(isRecent) >= 0 ||
    isManyFailing(log) ||
    isManyNonPublic(log)
  );
}

function amongLookUps(
  { attempt, tries, queries }: Suspect & { stage: 'dns' },
  log: Observations,
  now: number,
): Verdict {
  if (attempt.result === 'non-public') return SITE;
  const failing = log.lookUps
    .around(attempt, NEIGHBOURS, NEARBY_MS)
    .filter(({ result }) => result === 'failed');
  const mayBeLoss = queries < 3 || dnsLoss(log, now).rate ** queries >= TOLERATED_DOUBT;
  if (mayBeLoss) return tries < MOST_TRIES ? TRY_AGAIN : LOCAL;
  return failing.length >= CROWD && tries < 2 ? TRY_AGAIN : SITE;
}

function amongConnections(
  { attempt, tries }: Suspect & { stage: 'connect' },
  log: Observations,
  now: number,
): Verdict {
  const wasAnswered = attempt.result === 'certificate' || attempt.result === 'tls';
  const isInCrowd = (handshake: Handshake): boolean =>
    log.handshakes
      .around(handshake, NEIGHBOURS, NEARBY_MS)
      .filter((other) => other.attempt === 'first' || other.result === 'verified')
      .filter((other) => (wasAnswered ? other.result === attempt.result : isTroubled(other, now))).length >=
    CROWD;
  if (wasAnswered || log.losingAt < now - LOSS_MEMORY_MS)
    return tries.length < 2 && isInCrowd(attempt) ? TRY_AGAIN : SITE;
  // The network loses connections, so only tries in calm moments count. TCP has already repeated an unanswered SYN.
  const needed = attempt.failure?.detail === 'connect' ? 1 : 3;
  return tries.length < MOST_TRIES && tries.filter((each) => !isInCrowd(each)).length < needed
    ? TRY_AGAIN
    : SITE;
}

function isTroubled(handshake: Handshake, now: number): boolean {
  const { result, wasStalled, startedAt } = handshake;
  if (result === 'open') return now - startedAt > NEARBY_MS;
  return wasStalled || (hasFailed(handshake) && result !== 'certificate' && result !== 'tls');
}

/** A router that forgets its connections ends all that are open, and lets new ones through. */
function amongRequests(request: Request, aliveAt: number, log: Observations, now: number): Verdict {
  const { result, startedAt, endedAt } = request;
  if (result === 'invalid') return SITE;
  const cutAt = result === 'timeout' ? startedAt : endedAt;
  const others = log.requests.between(cutAt - NEARBY_MS);
  const hasSurvivor = others.some(
    (other) => other.result === 'answered' && other.connectedAt <= aliveAt && other.startedAt > cutAt,
  );
  const wasWorking = others.some((other) => other.result === 'answered' && other.endedAt <= cutAt);
  if (hasSurvivor || !wasWorking) return SITE;
  const alike = others.filter(
    (other) => other.result === result && Math.abs(other.endedAt - endedAt) < NEARBY_MS,
  );
  // One server can hang for all its sites.
  const count = result === 'timeout' ? new Set(alike.map(({ address }) => address)).size : alike.length;
  if (count < CROWD) return now - endedAt < IDLE_MS ? WAIT : SITE;
  return now - cutAt < NEARBY_MS ? WAIT : LOCAL;
}
