// The rule for whether a failure counts against a site. It does only if the local network worked at the time:
//
//  1. Nothing is known to have gone wrong here while it lasted: no sleep, no outage, and for a timeout no slow link.
//  2. Something like it succeeded afterwards: first with another site, and failing that in a check of our own.
//  3. A lookup or a connection that failed along with its neighbours is tried again, since that repeats no request.
//
// This is the rule for single failures. One that passes may still be part of a surge: see surge.ts.
import { familyOf } from '../net/address-guard';
import { dnsLoss, hasFailed, isPolicySiteDown, mostlyAnswered } from './diagnose';
import { overlaps, type Handshake, type LookUp, type Observations, type Request } from './observations';
import type { Attempt, Series } from './series';
import { EVIDENCE, LOSS } from './tuning';

/** `since` is the earliest time at which a fault of ours could have caused it. */
export type Suspect = {
  since: number;
  /** The resolver cut its answer short, or the connection lost its local address. */
  isLocal?: boolean;
} & (
  | /** `queries` went unanswered, in `tries` lookups. */
    { stage: 'dns'; attempt: LookUp; tries: number; queries: number }
    /** `tries` holds the site's failed connections, this one last. */
  | { stage: 'connect'; attempt: Handshake; tries: readonly Handshake[] }
  | { stage: 'request'; attempt: Request }
);

/** There is not yet enough evidence. A check is named if that extra traffic would supply it. */
export type Wait = 'wait' | 'wait-for-dns-check' | 'wait-for-https-check';

/** `no-ipv4` and `no-ipv6` say that this machine cannot reach the site's address family. */
export type Verdict = 'site' | 'local' | 'no-ipv4' | 'no-ipv6' | 'try-again' | Wait;

const { neighbours: NEIGHBOURS, nearbyMs: NEARBY_MS } = EVIDENCE;

export function attribute(suspect: Suspect, log: Observations, now: number): Verdict {
  const { since, attempt } = suspect;
  const failure = suspect.stage === 'connect' ? suspect.attempt.failure : null;
  const isTimeout = failure ? failure.outcome === 'timeout' : attempt.result === 'timeout';
  // An unanswered SYN is settled by the SYNs that followed it, however long we waited.
  const until = failure?.detail === 'connect' ? attempt.startedAt : attempt.endedAt;

  if (suspect.isLocal || log.brokeAt >= since || overlaps(log.outages, since, until)) return 'local';
  if (isTimeout && overlaps(log.slowSpells, since, until)) return 'local';

  if (suspect.stage === 'dns')
    return resolverEvidence(suspect.attempt, log, now) ?? amongLookUps(suspect, log, now);
  const lacking = pathEvidence(suspect, { until, isTimeout }, log, now);
  return lacking ?? (suspect.stage === 'connect' ? amongConnections(suspect, log, now) : 'site');
}

/** Null if the resolver is shown to have worked after a lookup. */
function resolverEvidence(lookUp: LookUp, log: Observations, now: number): Verdict | null {
  const { endedAt, result } = lookUp;
  if (result === 'non-public') {
    const isResolving = log.latest.publicLookUp >= endedAt;
    if (!isResolving && awaitsOtherSites(log, endedAt, now)) return 'wait';
    // Only a check can show that the resolver gives this address for names that do not exist.
    return dnsCheckAfter(isResolving ? -Infinity : endedAt, log);
  }
  // A cache can answer some names when all else is gone, so most of those around its start and its end must be answered.
  const samples = [
    log.lookUps.around(lookUp, NEIGHBOURS.wide, NEARBY_MS),
    log.lookUps.between(endedAt).slice(0, NEIGHBOURS.crowd),
  ];
  if (samples.every(mostlyAnswered)) return null;
  return now - endedAt < NEARBY_MS && awaitsOtherSites(log, endedAt, now)
    ? 'wait'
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
  const [check] = log.httpsChecks.between(until).filter(({ isSlow }) => !(isSlow && isTimeout));
  const isUnproven =
    attempt.result === 'no-route' ||
    (family !== log.family && latest.handshake[family] < until - EVIDENCE.familyMemoryMs);
  if (check?.result === 'verified' && !isUnproven) return null;
  if (awaitsOtherSites(log, attempt.endedAt, now)) return 'wait';
  if (isUnproven) {
    // Nothing shows that this family works here. That is a blind spot if the rest of the network does work.
    const isElsewhere = Math.max(latest.handshake[4], latest.handshake[6]) >= until;
    return (isElsewhere ? null : dnsCheckAfter(until, log)) ?? `no-ipv${family}`;
  }
  if (!log.hasPolicySite || isPolicySiteDown(log)) return dnsCheckAfter(until, log);
  return !check || check.result === 'open' ? 'wait-for-https-check' : 'local';
}

function dnsCheckAfter(time: number, log: Observations): Verdict | null {
  const [check] = log.dnsChecks.between(time);
  if (!check || check.result === 'open') return 'wait-for-dns-check';
  return check.result === 'unanswered' && time > -Infinity ? 'local' : null;
}

/** Whether other sites are about to supply evidence, or to show an outage. */
function awaitsOtherSites(log: Observations, failedAt: number, now: number): boolean {
  if (now - failedAt > EVIDENCE.longestWaitMs) return false;
  const isRecent = ({ endedAt }: Handshake): boolean => now - endedAt < EVIDENCE.idleMs;
  return (
    log.lookUps.between(now - EVIDENCE.idleMs).length > 0 ||
    log.handshakes.between(now - EVIDENCE.longestWaitMs).findLastIndex(isRecent) >= 0
  );
}

function amongLookUps(
  { attempt, tries, queries }: Suspect & { stage: 'dns' },
  log: Observations,
  now: number,
): Verdict {
  const mayBeLoss =
    attempt.result === 'unanswered' &&
    (queries < LOSS.fewestQueries || dnsLoss(log, now).rate ** queries >= LOSS.toleratedDoubt);
  if (mayBeLoss) return tries < LOSS.mostTries ? 'try-again' : 'local';
  const isDoubtful =
    attempt.lostQueries > 0 || isInCrowd(log.lookUps, attempt, ({ result }) => result === attempt.result);
  return tries < 2 && isDoubtful ? 'try-again' : 'site';
}

function amongConnections(
  { attempt, tries }: Suspect & { stage: 'connect' },
  log: Observations,
  now: number,
): Verdict {
  const wasAnswered = attempt.result === 'certificate' || attempt.result === 'tls';
  const isAlike = (other: Handshake): boolean =>
    other.attempt === 'first' && (wasAnswered ? other.result === attempt.result : isTroubled(other, now));
  if (wasAnswered || log.losingAt < now - LOSS.memoryMs) {
    // A late error may answer a repeated SYN, and the neighbours of the first say nothing about that moment.
    const lateMs = EVIDENCE.stalledMs + (attempt.failure?.detail === 'refused' ? log.refusalMs : 0);
    const isLate = attempt.failure?.outcome !== 'timeout' && attempt.endedAt - attempt.startedAt > lateMs;
    if (tries.length < 2 && (isLate || isInCrowd(log.handshakes, attempt, isAlike))) return 'try-again';
    // The second tries of others may be about to show that the network loses connections.
    const isEarly = now - attempt.endedAt < EVIDENCE.stalledMs;
    return isEarly && log.handshakes.around(attempt, NEIGHBOURS.wide, NEARBY_MS).some(isAlike)
      ? 'wait'
      : 'site';
  }
  // The network loses connections, so only tries in calm moments count. TCP has already repeated an unanswered SYN.
  const isCalm = (each: Handshake): boolean => {
    const neighbours = log.handshakes.around(each, NEIGHBOURS.wide, NEARBY_MS);
    return (
      neighbours.filter(isAlike).length < NEIGHBOURS.crowd / 2 &&
      !neighbours.some(({ wasStalled }) => wasStalled)
    );
  };
  const needed = attempt.failure?.detail === 'connect' ? 1 : LOSS.calmTries;
  return tries.length < LOSS.mostTries && tries.filter(isCalm).length < needed ? 'try-again' : 'site';
}

function isInCrowd<Entry extends Attempt>(
  series: Series<Entry>,
  entry: Entry,
  isAlike: (other: Entry) => boolean,
): boolean {
  const countAmong = (nearest: number): number =>
    series.around(entry, nearest, NEARBY_MS).filter(isAlike).length;
  return (
    countAmong(NEIGHBOURS.wide) >= NEIGHBOURS.crowd || countAmong(NEIGHBOURS.near) >= NEIGHBOURS.nearCrowd
  );
}

function isTroubled(handshake: Handshake, now: number): boolean {
  const { result, wasStalled, startedAt } = handshake;
  if (result === 'open') return now - startedAt > NEARBY_MS;
  return wasStalled || (hasFailed(handshake) && result !== 'certificate' && result !== 'tls');
}
