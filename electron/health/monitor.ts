import type { HoldState } from '../../shared/crawls/crawls';
import type { Cancel, Clock } from '../base/clock';
import type { Transport } from '../net/transport';
import { attribute, type Check, type Suspect, type Verdict } from './attribute';
import { Checks, describeLostCheck, isDue } from './checks';
import { diagnose, dnsLoss, lostChecks, type Outage } from './diagnose';
import { Observations, overlaps } from './observations';
import type { Attempt, Series } from './series';

export type Decision = Exclude<Verdict, { kind: 'wait' }>;

const TICK_MS = 50;
/** How long work may be open with nothing heard before a check is made. The connectivity check goes first. */
const QUIET_MS = { https: 800, dns: 1_000 };
/** No attempt stays open longer. */
const LONGEST_ATTEMPT_MS = 15_000;
const FIRST_CHECK_WAIT_MS = 1_000;
const SHOWN_AFTER_MS = 1_000;
const SHORTAGE_SHOWN_MS = 3_000;

/** Its value is not repeated, since it can hold a password. */
function describeProxy(environment: NodeJS.ProcessEnv): string | undefined {
  const name = Object.keys(environment).find((key) => /^(https?|all)_proxy$/i.test(key) && environment[key]);
  return name && `${name} is set, but Canvass does not support proxies.`;
}

/** Keeps one job's log up to date, makes checks when evidence stops, and holds each failure until it can be attributed. */
export class HealthMonitor {
  readonly log = new Observations();
  readonly checks: Checks;
  outage: Outage | null = null;
  isResolverStrained = false;
  private outageSeenAt = 0;
  private readonly clock: Clock;
  private readonly pending = new Map<Suspect, (decision: Decision) => void>();
  private readonly stopTicking: Cancel;

  /** With a null `policyHost`, no connectivity check is made. */
  constructor(
    private readonly transport: Transport,
    policyHost: string | null,
  ) {
    this.clock = transport.awake.real;
    this.checks = new Checks(transport, this.log, policyHost);
    this.stopTicking = this.clock.every(TICK_MS, () => this.tick());
  }

  /** For the start of a crawl. The results show how this resolver treats unknown names, and how long a check takes on an idle link. */
  async checkFirst(): Promise<void> {
    void this.checks.checkDns();
    await Promise.race([this.checks.checkHttps(), this.clock.sleep(FIRST_CHECK_WAIT_MS)]);
  }

  decide(suspect: Suspect): Promise<Decision> {
    return new Promise((resolve) => this.pending.set(suspect, resolve));
  }

  /** Whether it is no use to send anything now. */
  get isDown(): boolean {
    return this.outage?.isCertain ?? false;
  }

  get isSlow(): boolean {
    return this.log.slowSpells.at(-1)?.to === Infinity;
  }

  /** How long the current outage has been known. */
  get downForMs(): number {
    return this.outage ? this.clock.now() - this.outageSeenAt : 0;
  }

  /** Whether a connection that has been idle since `time` may be dead without knowing it. */
  brokeSince(time: number): boolean {
    const { outages, stuckAt } = this.log;
    return Math.max(this.transport.awake.lastBreakAt, stuckAt) > time || overlaps(outages, time, Infinity);
  }

  hold(): HoldState | null {
    const { outage, log, checks } = this;
    const now = this.clock.now();
    if (now - log.ranShortAt < SHORTAGE_SHOWN_MS) return { hold: 'resources', cause: null };
    if (outage?.isCertain && this.downForMs > SHOWN_AFTER_MS) {
      if (outage.kind === 'offline')
        return { hold: 'offline', cause: this.transport.resolvers.describeSilence() };
      const check = outage.failure && describeLostCheck(checks.policyHost ?? '', outage.failure);
      const cause = [check, outage.kind !== 'non-public-addresses' && describeProxy(process.env)]
        .filter(Boolean)
        .join(' ');
      return { hold: outage.kind, cause: cause || null };
    }
    return this.isResolverStrained ? { hold: 'resolver-strain', cause: null } : null;
  }

  /** What the policy site's last check failed with, once two have failed while sites answered. */
  policySiteFault(): string | null {
    const lost = lostChecks(this.log);
    const failure = lost.filter(({ hadCompany }) => hadCompany).length > 1 && lost.at(-1)?.failure;
    return failure ? describeLostCheck(this.checks.policyHost ?? '', failure) : null;
  }

  close(): void {
    this.stopTicking();
    for (const resolve of this.pending.values()) resolve({ kind: 'local' });
  }

  private tick(): void {
    const { log } = this;
    log.brokeAt = this.transport.awake.lastBreakAt;
    const now = this.clock.now();
    const before = this.outage;
    this.outage = diagnose(log, now);
    if (!before) this.outageSeenAt = now;
    this.isResolverStrained = dnsLoss(log, now).isStrained;
    // The policy site may have seemed absent only because of the outage.
    if (before && !this.outage && !log.hasPolicySite) void this.checks.checkHttps();

    const wanted = new Set<Check | undefined>();
    for (const [suspect, resolve] of this.pending) {
      const verdict = attribute(suspect, log, now);
      if (verdict.kind === 'wait') wanted.add(verdict.check);
      else if (this.pending.delete(suspect)) resolve(verdict);
    }
    this.makeChecks(wanted, now);
  }

  private makeChecks(wanted: ReadonlySet<Check | undefined>, now: number): void {
    const { log, outage } = this;
    const isQuiet = (heardAt: number, quietMs: number, all: Series<Attempt>[]): boolean =>
      now - heardAt > quietMs &&
      all.some((series) =>
        series.between(now - LONGEST_ATTEMPT_MS, now - quietMs).some(({ endedAt }) => endedAt > now),
      );
    const https = [log.handshakes, log.requests];
    const outageSince = outage && this.outageSeenAt;

    const [firstLost] = lostChecks(log);
    const isSlow =
      log.slowRun.length > 2 || (log.httpsChecks.last?.isSlow === true && log.slowRun.length > 0);
    const wantsHttps =
      wanted.has('https') || firstLost || isSlow || isQuiet(log.heardAt.https, QUIET_MS.https, https);
    if (wantsHttps && log.hasPolicySite && isDue(log.httpsChecks, firstLost?.startedAt ?? outageSince, now))
      void this.checks.checkHttps();

    const isResolverOut = outage?.kind === 'offline' || outage?.kind === 'non-public-addresses';
    const wantsDns =
      wanted.has('dns') || isResolverOut || isQuiet(log.heardAt.any, QUIET_MS.dns, [log.lookUps, ...https]);
    if (wantsDns && isDue(log.dnsChecks, outageSince, now)) void this.checks.checkDns();
  }
}
