// The rule for whether a failure counts against a site. It does only if the local network worked at the time:
//
//  1. Nothing is known to have gone wrong here while it lasted: no sleep, no outage, and for a timeout no slow link.
//  2. Something like it succeeded afterwards: first with another site, and failing that in a check of our own.
//  3. It is not one of a crowd. A lookup or a connection among many failures is tried again, since that repeats no
//     request. A request is not the site's failure if all open connections ended with it.
//
// A failure that passes may still be a shared server's answer to our pace: see address-limit.ts.
import type { UnseenCause } from '../../shared/crawls/conditions';
import { familyOf } from '../net/address-guard';
import {
  dnsLoss,
  hasFailed,
  isManyFailing,
  isManyNonPublic,
  isPolicySiteDown,
  mostlyAnswered,
} from './diagnose';
import {
  STALLED_MS,
  overlaps,
  type Handshake,
  type LookUp,
  type Observations,
  type Request,
} from './observations';
import type { Attempt, Series } from './series';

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
  | { kind: 'unreachable'; cause: UnseenCause }
  | { kind: 'try-again' }
  /** There is not yet enough evidence. `check` is the extra traffic that would supply it. */
  | { kind: 'wait'; check?: Check };

const SITE: Verdict = { kind: 'site' };
const LOCAL: Verdict = { kind: 'local' };
const TRY_AGAIN: Verdict = { kind: 'try-again' };
const WAIT: Verdict = { kind: 'wait' };

/** Of an attempt's 32 neighbours in time, 8 failing make a crowd. So do 3 of the nearest 6. */
const NEIGHBOURS = 32;
const CROWD = 8;
const NEARBY_MS = 2_000;
/** No other site will supply evidence if none has been tried for this long. */
const IDLE_MS = 400;
const LONGEST_WAIT_FOR_SITES_MS = 10_000;
/** How long a network that has lost connections is distrusted. */
const LOSS_MEMORY_MS = 180_000;
/** How long a handshake in the less used address family shows that it works. */
const FAMILY_MEMORY_MS = 30_000;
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
  const { endedAt, result } = lookUp;
  if (result === 'non-public') {
    const isResolving = log.latest.publicLookUp >= endedAt;
    if (!isResolving && awaitsOtherSites(log, endedAt, now)) return WAIT;
    // Only a check can show that the resolver gives this address for names that do not exist.
    return dnsCheckAfter(isResolving ? -Infinity : endedAt, log);
  }
  // A cache can answer some names when all else is gone, so most of those around its start and its end must be answered.
  const samples = [
    log.lookUps.around(lookUp, NEIGHBOURS, NEARBY_MS),
    log.lookUps.between(endedAt).slice(0, CROWD),
  ];
  if (samples.every(mostlyAnswered)) return null;
  return now - endedAt < NEARBY_MS && awaitsOtherSites(log, endedAt, now)
    ? WAIT
    : dnsCheckAfter(endedAt, log);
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
    (family !== log.family && latest.handshake[family] < until - FAMILY_MEMORY_MS);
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
  const mayBeLoss =
    attempt.result === 'failed' && (queries < 3 || dnsLoss(log, now).rate ** queries >= TOLERATED_DOUBT);
  if (mayBeLoss) return tries < MOST_TRIES ? TRY_AGAIN : LOCAL;
  const isDoubtful =
    attempt.lostQueries > 0 || isInCrowd(log.lookUps, attempt, ({ result }) => result === attempt.result);
  return tries < 2 && isDoubtful ? TRY_AGAIN : SITE;
}

function amongConnections(
  { attempt, tries }: Suspect & { stage: 'connect' },
  log: Observations,
  now: number,
): Verdict {
  const wasAnswered = attempt.result === 'certificate' || attempt.result === 'tls';
  const isAlike = (other: Handshake): boolean =>
    other.attempt === 'first' && (wasAnswered ? other.result === attempt.result : isTroubled(other, now));
  if (wasAnswered || log.losingAt < now - LOSS_MEMORY_MS) {
    // A late error may answer a repeated SYN, and the neighbours of the first say nothing about that moment.
    const isLate = attempt.failure?.outcome !== 'timeout' && durationOf(attempt) > STALLED_MS;
    if (tries.length < 2 && (isLate || isInCrowd(log.handshakes, attempt, isAlike))) return TRY_AGAIN;
    // The second tries of others may be about to show that the network loses connections.
    const isEarly = now - attempt.endedAt < STALLED_MS;
    return isEarly && log.handshakes.around(attempt, NEIGHBOURS, NEARBY_MS).some(isAlike) ? WAIT : SITE;
  }
  // The network loses connections, so only tries in calm moments count. TCP has already repeated an unanswered SYN.
  const isCalm = (each: Handshake): boolean => {
    const neighbours = log.handshakes.around(each, NEIGHBOURS, NEARBY_MS);
    return neighbours.filter(isAlike).length < CROWD / 2 && !neighbours.some(({ wasStalled }) => wasStalled);
  };
  const needed = attempt.failure?.detail === 'connect' ? 1 : 4;
  return tries.length < MOST_TRIES && tries.filter(isCalm).length < needed ? TRY_AGAIN : SITE;
}

function isInCrowd<Entry extends Attempt>(
  series: Series<Entry>,
  entry: Entry,
  isAlike: (other: Entry) => boolean,
): boolean {
  const countAmong = (nearest: number): number =>
    series.around(entry, nearest, NEARBY_MS).filter(isAlike).length;
  return countAmong(NEIGHBOURS) >= CROWD || countAmong(6) >= 3;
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
  const answered = others.filter((other) => other.result === 'answered');
  if (answered.some((other) => other.connectedAt <= aliveAt && other.startedAt > cutAt + IDLE_MS))
    return SITE;
  // Without pacing no connection lives that long, but most of those that were open still get their answers.
  const exposed = others.filter((other) => other.connectedAt <= cutAt && other.endedAt >= cutAt);
  if (exposed.filter((other) => other.result === 'answered').length > 0.75 * exposed.length) return SITE;
  const alike = others.filter(
    (other) => other.result === result && Math.abs(other.endedAt - endedAt) < NEARBY_MS,
  );
  // One server can fail for all its sites, but it takes about as long over that as over an answer.
  const usualMs = answered.map(durationOf).sort((one, other) => one - other)[answered.length >> 1] ?? 0;
  const early = alike.filter((other) => durationOf(other) < usualMs / 2);
  const isCut =
    new Set(alike.map(({ address }) => address)).size >= CROWD ||
    (alike.length >= CROWD && early.length >= alike.length / 4);
  if (!isCut) return now - endedAt < IDLE_MS ? WAIT : SITE;
  return now - cutAt < NEARBY_MS ? WAIT : LOCAL;
}

function durationOf({ startedAt, endedAt }: Attempt): number {
  return endedAt - startedAt;
}
