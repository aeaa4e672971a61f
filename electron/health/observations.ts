import type { Failure } from '../../shared/probes/trace';
import { familyOf, type Family } from '../net/address-guard';
import type { ConnectEnd, ConnectFailure } from '../net/tls/connect';
import { Series, UsualTime, type Attempt } from './series';
import { CHECKS, EVIDENCE, SLOW_LINK } from './tuning';

/** A lookup of a listed name, or a DNS check. */
export interface LookUp extends Attempt {
  result: 'open' | 'public' | 'non-public' | 'no-address' | 'unanswered';
  /** The queries that came to nothing before the answer. */
  lostQueries: number;
}

/** A new connection to a site, or a connectivity check. */
export interface Handshake extends Attempt {
  result: 'open' | 'verified' | 'unsent' | ConnectFailure['cause'];
  host: string;
  address: string;
  /** `retry` follows a lost connection at once. `repeat` belongs to a domain that was put back, or goes to a server where failures are usual. */
  attempt: 'first' | 'retry' | 'repeat';
  isSlow?: boolean;
  /** It connected only after TCP had sent its first packet again. */
  wasStalled?: boolean;
  failure?: Failure;
  /** For a check: a site was reached while it was made. */
  wasSiteReached?: boolean;
}

export interface Request extends Attempt {
  result: 'open' | 'answered' | 'failed' | 'timeout';
  address: string;
}

/** A time in which this computer or its network did not work, or was too slow. `to` is Infinity while it lasts. */
export interface Spell {
  from: number;
  to: number;
}

/**
 * The one log of what happened on the network, in memory only. Attribution, diagnosis and the throttle all read
 * it. All times are handed in.
 */
export class Observations {
  readonly lookUps = new Series<LookUp>();
  readonly handshakes = new Series<Handshake>();
  readonly requests = new Series<Request>();
  readonly dnsChecks = new Series<LookUp>();
  readonly httpsChecks = new Series<Handshake>();
  readonly outages: Spell[] = [];
  readonly slowSpells: Spell[] = [];
  /** When the newest success of each kind began. */
  readonly latest = {
    publicLookUp: -Infinity,
    handshake: { 4: -Infinity, 6: -Infinity },
    quickHandshake: -Infinity,
    request: -Infinity,
  };
  /** When anything was last heard from the network, and from an HTTPS server. */
  readonly heardAt = { any: -Infinity, https: -Infinity };
  /** When a lookup or a connection last succeeded after a loss. On a healthy network this saves reading the log. */
  readonly recoveredAt = { lookUp: -Infinity, handshake: -Infinity };
  /** The slow handshakes since the last quick one, checks included. */
  slowRun: Handshake[] = [];
  /** The family that this machine mainly reaches sites in. */
  family: Family = 4;
  /** Sleep, a long stall or a jump of the wall clock. */
  brokeAt = -Infinity;
  /** No descriptor, port or buffer was to be had. */
  ranShortAt = -Infinity;
  /** When the network was last found to lose new connections. */
  losingAt = -Infinity;
  /** When requests were last found stuck. */
  stuckAt = -Infinity;
  /** When a surge of everything last stopped. */
  resumedAt = -Infinity;
  /** A name that has resolved, and if possible one whose site then answered. */
  knownName: string | null = null;
  /** How long the system takes to report a refused connection. */
  refusalMs = process.platform === 'win32' ? EVIDENCE.windowsRefusalMs : 0;
  /** Whether connectivity checks can be made. */
  hasPolicySite = false;
  /** The addresses that the resolver gave for names that do not exist. */
  readonly forged = new Set<string>();
  private readonly usual = { site: new UsualTime(), check: new UsualTime() };

  endLookUp(lookUp: LookUp, now: number, result: LookUp['result'], lostQueries = 0): void {
    lookUp.endedAt = now;
    lookUp.result = result;
    lookUp.lostQueries = lostQueries;
    if (result === 'unanswered') return;
    if (lostQueries > 0) this.recoveredAt.lookUp = now;
    const isCheck = lookUp === this.dnsChecks.last;
    this.heard(now, isCheck && lostQueries === 0 && now - lookUp.startedAt < CHECKS.slowAnswerMs);
    if (result === 'public') this.latest.publicLookUp = Math.max(this.latest.publicLookUp, lookUp.startedAt);
  }

  endHandshake(handshake: Handshake, now: number, end: ConnectEnd<unknown>): void {
    handshake.endedAt = now;
    if (end.kind === 'shortage') {
      handshake.result = 'unsent';
      this.ranShortAt = now;
    } else if (end.kind === 'failure') {
      if (end.cause === 'no-route' && end.addresses.some((address) => familyOf(address) === 4))
        this.family = 6;
      handshake.result = end.cause;
      handshake.failure = end.failure;
      handshake.address =
        end.addresses.find((each) => familyOf(each) === this.family) ?? end.addresses[0] ?? handshake.address;
    } else {
      handshake.result = 'verified';
      handshake.address = end.address;
      handshake.wasStalled = end.timings.connectMs > EVIDENCE.stalledMs;
      if (handshake.wasStalled || handshake.attempt === 'retry') this.recoveredAt.handshake = now;
      this.verified(handshake, end.ms);
    }
  }

  endRequest(request: Request, now: number, result: Request['result']): void {
    request.endedAt = now;
    request.result = result;
    if (result !== 'answered') return;
    this.heard((this.heardAt.https = now));
    this.latest.request = Math.max(this.latest.request, request.startedAt);
  }

  /** Keeps a spell open from `from` on, or ends it if that is null. */
  mark(spells: Spell[], from: number | null, now: number): void {
    const last = spells.at(-1);
    if (last?.to === Infinity) {
      if (from === null) last.to = now;
      else last.from = Math.min(last.from, from);
    } else if (from !== null && spells.push({ from, to: Infinity }) > EVIDENCE.kept) spells.shift();
  }

  /** Whether sites have been reached, but never in this family. */
  lacksFamily(family: Family): boolean {
    const { handshake } = this.latest;
    return handshake[family] === -Infinity && Math.max(handshake[4], handshake[6]) > -Infinity;
  }

  /** For one that is known only now that it is over. */
  noteOutage(from: number, now: number): void {
    if (this.outages.at(-1)?.to === Infinity) return;
    this.mark(this.outages, from, now);
    this.mark(this.outages, null, now);
  }

  private verified(handshake: Handshake, ms: number): void {
    const { startedAt, endedAt, address } = handshake;
    const isCheck = handshake === this.httpsChecks.last;
    this.heard((this.heardAt.https = endedAt));
    this.knownName = handshake.host;
    handshake.isSlow = this.usual[isCheck ? 'check' : 'site'].isSlow(ms, endedAt);
    if (isCheck && this.areSitesFarAway()) this.usual.site = new UsualTime();
    if (handshake.isSlow) this.slowRun = [...this.slowRun.slice(-SLOW_LINK.run.kept), handshake];
    else if (this.slowRun.length > 0) this.slowRun = [];
    if (isCheck) return;
    const check = this.httpsChecks.last;
    if (check && startedAt >= check.startedAt && startedAt - check.startedAt < CHECKS.togetherMs)
      check.wasSiteReached = true;
    const family = familyOf(address);
    if (family === 4 || this.latest.handshake[4] === -Infinity) this.family = family;
    this.latest.handshake[family] = Math.max(this.latest.handshake[family], startedAt);
    if (!handshake.isSlow) this.latest.quickHandshake = Math.max(this.latest.quickHandshake, startedAt);
  }

  /**
   * Whether checks have stayed quick while most sites were slow, so that the local connection is not the cause.
   * One quick check does not show that: it may have passed just as a queue on our own link cleared.
   */
  private areSitesFarAway(): boolean {
    const quickChecks = this.httpsChecks.trailing(({ result, isSlow }) => result === 'verified' && !isSlow);
    const first = quickChecks.at(-SLOW_LINK.farAway.checks);
    if (!first) return false;
    const sites = this.handshakes.between(first.startedAt).filter(({ result }) => result === 'verified');
    return sites.filter(({ isSlow }) => isSlow).length > SLOW_LINK.farAway.share * sites.length;
  }

  private heard(now: number, isPromptCheck = false): void {
    const quietSince = this.heardAt.any;
    const check = this.dnsChecks.last;
    this.heardAt.any = now;
    if (!check || isPromptCheck || check.startedAt <= quietSince || now - check.startedAt < CHECKS.silentMs)
      return;
    this.noteOutage(quietSince, now);
  }
}

/** Spells end in order, so only the last that began by `until` can reach back to `since`. */
export function overlaps(spells: readonly Spell[], since: number, until: number): boolean {
  return (spells.findLast(({ from }) => from < until)?.to ?? -Infinity) > since;
}
