import type { Cdn } from '../../shared/census/cdns';
import type { Cancel, Clock } from '../base/clock';
import { KINDS, Scope, type Domain, type Surge } from '../health/surge';
import { PACE } from '../health/tuning';

/**
 * The right to send one request, with the connection that it needs. A turn comes free a second after it was last
 * used, so an address with N turns gets at most N requests, and N new connections, in any second.
 */
export interface Turn {
  /** Call it to connect, and to write. False if connecting took so long that the turn has gone to another. */
  use: () => boolean;
  /** Call it when the attempt is over. */
  end: () => void;
}

interface Waiter {
  domain: Domain;
  /** With null, if it has left the line or the line was given up. */
  grant: (turn: Turn | null) => void;
}

/** The turns of one address or network, and the requests that wait for one. Domains that are under way go first. */
export class Line {
  readonly scope: Scope;
  readonly pace: Pace;
  readonly starting: Waiter[] = [];
  /** The domains that wait outside the line, and those that have been given a first turn. */
  parked = 0;
  started = 0;
  /** The domains that use it, and are being checked. */
  users = 0;
  usedAt = 0;
  isGivenUp = false;
  /** The CDN whose edge most of its latest responses came from. */
  cdn: Cdn | null = null;
  private cdnVotes = 0;
  private readonly continuing: Waiter[] = [];
  private taken = 0;
  private nextAt = -Infinity;
  private cancelWake: Cancel | null = null;

  /** An address's line has its network's. A network has no limit until its first surge. */
  constructor(
    private readonly clock: Clock,
    readonly network: Line | null,
  ) {
    this.pace = network ? new Pace(PACE.first, PACE.most) : new Pace(Infinity, Infinity);
    this.scope = new Scope(network ? 'address' : 'network', (surge, now) => this.pace.resume(surge, now));
  }

  get waiting(): number {
    return this.continuing.length + this.starting.length;
  }

  /** How many more new domains may wait in line. */
  get room(): number {
    const turns = this.scope.surge ? 0 : Math.ceil(this.pace.rate * PACE.lineSeconds);
    return Math.max(PACE.shortestLine, turns) - this.starting.length;
  }

  get isStopped(): boolean {
    return this.scope.surge !== null || (this.network?.isStopped ?? false);
  }

  answered(cdn: Cdn | null): void {
    this.cdnVotes = Math.max(-PACE.cdnVotes, Math.min(PACE.cdnVotes, this.cdnVotes + (cdn ? 1 : -1)));
    this.cdn = this.cdnVotes > 0 ? (cdn ?? this.cdn) : null;
    if (!this.network) return;
    this.pace.most = this.cdn ? PACE.mostAtCdn : PACE.most;
    this.pace.rate = Math.min(this.pace.rate, this.pace.most);
    this.network.answered(cdn);
  }

  takeIfFree(domain: Domain): Turn | null {
    const { scope, pace } = this;
    const isDue = this.waiting === 0 && (!scope.hasHadSurge || this.nextAt <= this.clock.now());
    return (scope.surge ? scope.admits(domain) : isDue && this.taken < pace.rate) ? this.take() : null;
  }

  /** Returns a function that leaves the line. */
  join(waiter: Waiter, isFirstRequest: boolean): Cancel {
    const queue = isFirstRequest ? this.starting : this.continuing;
    queue.push(waiter);
    this.handOut();
    return () => queue.includes(waiter) && queue.splice(queue.indexOf(waiter), 1)[0]?.grant(null);
  }

  /** Turns that were waited for are spaced out, so that a busy address gets no bursts. */
  handOut(): void {
    const { scope, pace, starting, continuing } = this;
    const now = this.clock.now();
    if (this.isGivenUp) for (const { grant } of [...continuing.splice(0), ...starting.splice(0)]) grant(null);
    if (scope.surge) {
      // A domain that has been served would pass where the failures are the sites' own.
      const tester = scope.isTestDue(now) && (starting.shift() ?? continuing.shift());
      if (tester) scope.startTest(tester.domain, now);
      return tester ? tester.grant(this.take()) : undefined;
    }
    while (!this.cancelWake && this.waiting > 0 && this.taken < pace.rate) {
      if (this.nextAt >= now + 1) return this.wakeIn(this.nextAt - now);
      this.spaceOut();
      pace.waited(now);
      (continuing.shift() ?? starting.shift())?.grant(this.take());
    }
  }

  private wakeIn(ms: number): void {
    this.cancelWake = this.clock.after(Math.floor(ms), () => {
      this.cancelWake = null;
      this.handOut();
    });
  }

  private spaceOut(): void {
    this.nextAt = this.clock.now() + (PACE.spacing * PACE.secondMs) / this.pace.rate;
  }

  private take(): Turn {
    const { scope, pace } = this;
    let cancelReturn: Cancel | undefined;
    let isReturned = false;
    const giveBack = (): void => {
      isReturned = true;
      this.taken--;
      this.handOut();
    };
    const use = (): boolean => {
      if (isReturned) return false;
      cancelReturn?.();
      // A request that had to connect comes late, and some limits allow no two close together.
      if (this.network && scope.hasHadSurge) this.spaceOut();
      cancelReturn = this.clock.after((PACE.secondMs * Math.ceil(pace.rate)) / pace.rate, giveBack);
      return true;
    };
    this.taken++;
    return { use, end: () => (cancelReturn ? undefined : giveBack()) };
  }
}

/** How many requests a second an address or a network may get. */
class Pace {
  /** The rate that its last surge was blamed on. */
  refusedRate = 0;
  sentInAll = 0;
  private ceilingEndsAt = -Infinity;
  /** The surges that its rate may have caused. */
  private refusals = 0;
  private risesAt = Infinity;
  private waitedAt = -Infinity;
  private sentAt: number[] = [];

  constructor(
    public rate: number,
    public most: number,
  ) {}

  /** What its requests so far would take at the highest rate that it allows. */
  get leastSeconds(): number {
    return this.sentInAll / (this.refusals > 0 ? PACE.ceilingShare * this.refusedRate : this.most);
  }

  sent(now: number): void {
    this.sentInAll++;
    if ((this.sentAt[0] ?? now) < now - 2 * PACE.keptMs)
      this.sentAt = this.sentAt.filter((at) => at > now - PACE.keptMs);
    this.sentAt.push(now);
  }

  /** A domain has had to wait for its turn. */
  waited(now: number): void {
    if (now - this.waitedAt > PACE.busyWithinMs + 1_000 / this.rate) this.risesAt = now + PACE.riseEveryMs;
    this.waitedAt = now;
    if (now < this.risesAt) return;
    this.rate = this.risen(this.rate, now);
    this.risesAt = now + PACE.riseEveryMs;
  }

  /** Half the rate at which the surge began. */
  resume({ kind, since }: Surge, now: number): void {
    const before = this.sentAt.filter((at) => at > since - PACE.measuredOverMs && at <= since);
    const measured = (1_000 * before.length) / Math.max(1_000, since - (before[0] ?? since));
    this.refusedRate = Math.min(this.rate, Math.max(PACE.leastBlamed, measured));
    this.rate = Math.max(PACE.slowest, this.refusedRate / 2);
    this.waitedAt = -Infinity;
    const { first, growth, most } = PACE.ceilingMs;
    this.ceilingEndsAt = KINDS[kind].mayBeRate
      ? now + Math.min(most, first * growth ** this.refusals++)
      : -Infinity;
  }

  /** How long so many requests will take from `startAt`, if the rate rises as it may, or keeps to a limit that it has often met. */
  msFor(requests: number, startAt: number): number {
    if (this.refusals >= PACE.refusalsOfLimit && this.rate < 2 * this.refusedRate)
      return (1_000 * requests) / (PACE.ceilingShare * this.refusedRate);
    let [rate, ms] = [this.rate, 0];
    while (rate < this.most && requests > (rate * PACE.riseEveryMs) / 1_000) {
      requests -= (rate * PACE.riseEveryMs) / 1_000;
      ms += PACE.riseEveryMs;
      rate = this.risen(rate, startAt + ms);
    }
    return ms + (1_000 * requests) / rate;
  }

  private risen(rate: number, now: number): number {
    const ceiling = now < this.ceilingEndsAt ? PACE.ceilingShare * this.refusedRate : Infinity;
    const higher = rate + Math.max(PACE.rise.by, rate * PACE.rise.share);
    return Math.min(this.most, Math.max(rate, Math.min(higher, ceiling)));
  }
}
