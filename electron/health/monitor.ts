import type { Cancel, Clock } from '../base/clock';
import type { Transport } from '../net/transport';
import { attribute, type Suspect, type Verdict, type Wait } from './attribute';
import { Checks, isDue } from './checks';
import { diagnose, dnsLoss, lostChecks, soleFailingAddress, type Outage } from './diagnose';
import { Observations, overlaps } from './observations';
import type { Attempt, Series } from './series';
import { KINDS, Scope, stoppedScopeOf, type Domain, type SiteFailure } from './surge';
import { CHECKS, EVIDENCE, PATIENCE, SLOW_LINK, SURGE } from './tuning';

export type Decision = Exclude<Verdict, Wait> | 'refused';

/** A failure that waits for its decision. */
interface Pending {
  failure: SiteFailure;
  /** Absent for an answer, and once the local network is known to have worked. */
  suspect?: Suspect;
  /** Called from then on, until it has told the failure's address and network. */
  tellProviders?: () => boolean;
  impatientSince?: number;
}

/** Keeps one job's log up to date, makes checks when evidence stops, and holds each failure until it is decided. */
export class HealthMonitor {
  readonly log = new Observations();
  readonly checks: Checks;
  readonly everything = new Scope('everything', ({ since }, now) => {
    this.log.resumedAt = now;
    this.log.noteOutage(since, now);
  });
  /** Whether a crawl has domains left that could test it, or supply evidence. */
  hasOtherWork = (): boolean => false;
  outage: Outage | null = null;
  isResolverStrained = false;
  /** When the latest failure that was found to be local began. */
  faultSince = Infinity;
  private outageSeenAt = 0;
  private isStoppedByCheck = false;
  private readonly clock: Clock;
  private readonly pending = new Map<Pending, (decision: Decision) => void>();
  private readonly stopTicking: Cancel;

  /** With a null `policyHost`, no connectivity check is made. A probe reports what it met, and so `watches` never. */
  constructor(
    readonly transport: Transport,
    policyHost: string | null,
    private readonly watches: 'always' | 'once-served' | 'never',
  ) {
    this.clock = transport.awake.real;
    this.checks = new Checks(transport, this.log, policyHost);
    this.stopTicking = this.clock.every(EVIDENCE.tickMs, () => this.tick());
  }

  /** For the start of a crawl. The results show how this resolver treats unknown names, and how long a check takes on an idle link. */
  async checkFirst(): Promise<void> {
    void this.checks.checkDns();
    await Promise.race([this.checks.checkHttps(), this.clock.sleep(CHECKS.firstWaitMs)]);
  }

  /** The only place where a failure is decided. */
  decide(pending: Pending): Promise<Decision> {
    return new Promise((resolve) => this.pending.set(pending, resolve));
  }

  get watchesSurges(): boolean {
    return this.watches === 'once-served' ? this.everything.servedAt > -Infinity : this.watches === 'always';
  }

  /** Whether it is no use to send anything now. */
  get isDown(): boolean {
    return this.everything.surge !== null;
  }

  /** Only a handshake can end a slow spell, and a tail of dead sites makes none. */
  get isSlow(): boolean {
    const { slowSpells, slowRun } = this.log;
    const isRecent = this.clock.now() - (slowRun.at(-1)?.endedAt ?? -Infinity) < SLOW_LINK.knownForMs;
    return slowSpells.at(-1)?.to === Infinity && isRecent;
  }

  /** Where names or one address fail, a name that resolved earlier is tried too, which shows whether all else works. */
  async startTest(domain: Domain): Promise<void> {
    const { everything } = this;
    const { surge } = everything;
    everything.startTest(domain, this.clock.now());
    if (!surge || this.outage?.isCertain) return;
    const { stage } = KINDS[surge.kind];
    const address = stage === 'connect' ? soleFailingAddress(this.log) : null;
    const isFirst = surge.misses === 0 && !surge.hasServed;
    if (stage !== 'dns' && address === null) return;
    const isWorking = await this.checks.resolvesKnownName(address);
    if (everything.surge !== surge) return;
    if (isWorking) everything.endSurge(isFirst ? 'own' : 'stopped', this.clock.now());
    // A resolver that fails only some of the time lets domains pass too.
    else if (stage === 'dns') [surge.odds, surge.relapses, surge.hasServed] = [0, 0, false];
  }

  /** Whether a connection that has been idle since `time` may be dead without knowing it. */
  brokeSince(time: number): boolean {
    const { outages, stuckAt } = this.log;
    return Math.max(this.transport.awake.lastBreakAt, stuckAt) > time || overlaps(outages, time, Infinity);
  }

  close(): void {
    this.stopTicking();
    for (const resolve of this.pending.values()) resolve('local');
  }

  private tick(): void {
    const { log, everything } = this;
    log.brokeAt = this.transport.awake.lastBreakAt;
    const now = this.clock.now();
    const before = this.outage;
    this.outage = diagnose(log, now);
    if (!before) this.outageSeenAt = now;
    this.isResolverStrained = dnsLoss(log, now).isStrained;
    if (before && !this.outage) this.recover(now);
    if (this.outage?.isCertain && !everything.surge) {
      everything.stop(this.outage.kind, now, now);
      this.isStoppedByCheck = true;
    }

    const wanted = new Set<Wait>();
    let hasSuspects = false;
    for (const [pending, resolve] of this.pending) {
      const decision = this.decisionOn(pending, now);
      hasSuspects ||= pending.suspect !== undefined || pending.failure.cause !== null;
      if (decision === 'wait' || decision === 'wait-for-dns-check' || decision === 'wait-for-https-check')
        wanted.add(decision);
      else if (this.pending.delete(pending)) {
        if (decision !== 'site' && decision !== 'refused') pending.failure.cause = 'local';
        if (decision === 'local') this.faultSince = pending.failure.startedAt;
        resolve(decision);
      }
    }
    const isIdle = !hasSuspects && !this.outage?.isCertain && !this.hasOtherWork();
    everything.review(now, { isIdle, canDoubt: true });
    this.makeChecks(wanted, now);
  }

  private recover(now: number): void {
    const { everything, log } = this;
    if (this.isStoppedByCheck) everything.endSurge('stopped', now);
    else if (everything.surge) everything.surge.testAt = now;
    this.isStoppedByCheck = false;
    // The policy site may have seemed absent only because of the outage.
    if (!log.hasPolicySite) void this.checks.checkHttps();
  }

  private decisionOn(pending: Pending, now: number): Decision | Wait {
    const { failure, suspect } = pending;
    if (failure.cause) return failure.cause;
    if (suspect) {
      const verdict = attribute(suspect, this.log, now);
      if (verdict !== 'site') return verdict;
      pending.suspect = undefined;
    }
    if (pending.tellProviders?.()) pending.tellProviders = undefined;
    if (failure.cause) return failure.cause;
    if (failure.heldBy.size === 0) return 'site';
    if (failure.domain.isPatient) return 'wait';
    const waitedMs = now - (pending.impatientSince ??= now);
    const stopped = stoppedScopeOf(failure);
    if (waitedMs < (stopped ? PATIENCE.impatientMs : SURGE.togetherMs)) return 'wait';
    return stopped ? (failure.cause = stopped.cause) : 'site';
  }

  private makeChecks(wanted: ReadonlySet<Wait>, now: number): void {
    const { log, outage } = this;
    const isQuiet = (heardAt: number, quietMs: number, all: Series<Attempt>[]): boolean =>
      now - heardAt > quietMs &&
      all.some((series) =>
        series.between(now - EVIDENCE.longestAttemptMs, now - quietMs).some(({ endedAt }) => endedAt > now),
      );
    const https = [log.handshakes, log.requests];
    const { surge } = this.everything;
    const faultSince = outage ? this.outageSeenAt : (surge?.stoppedAt ?? null);
    const stage = surge && KINDS[surge.kind].stage;

    const [firstLost] = lostChecks(log);
    const isSlow = log.slowRun.length >= (log.httpsChecks.last?.isSlow ? 1 : SLOW_LINK.run.checkAfter);
    const wantsHttps =
      wanted.has('wait-for-https-check') ||
      stage === 'connect' ||
      firstLost ||
      isSlow ||
      isQuiet(log.heardAt.https, CHECKS.quietMs.https, https);
    if (wantsHttps && log.hasPolicySite && isDue(log.httpsChecks, firstLost?.startedAt ?? faultSince, now))
      void this.checks.checkHttps();

    const wantsDns =
      wanted.has('wait-for-dns-check') ||
      stage === 'dns' ||
      (outage && KINDS[outage.kind].stage === 'dns') ||
      isQuiet(log.heardAt.any, CHECKS.quietMs.dns, [log.lookUps, ...https]);
    if (wantsDns && isDue(log.dnsChecks, faultSince, now)) void this.checks.checkDns();
  }
}
