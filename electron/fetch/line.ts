import type { Cdn } from '../../shared/census/cdns';
import type { Cancel, Clock } from '../base/clock';
import { Scope, type Domain } from '../health/surge';
import { PACE } from '../health/tuning';
import { Pace } from './pace';

/**
 * The right to send one request, with the connection that it needs. A turn comes free a second after it was last
 * used, so an address with N turns gets at most N requests, and N new connections, in any second.
 */
export class Turn {
  private cancelReturn: Cancel | null = null;
  private isReturned = false;

  constructor(private readonly line: Line) {}

  /** Call it to connect, and to write. False if connecting took so long that the turn has gone to another. */
  use(): boolean {
    if (this.isReturned) return false;
    this.cancelReturn?.();
    // A request that had to connect comes late, and some limits allow no two close together.
    if (this.line.network && this.line.scope.hasHadSurge) this.line.spaceOut();
    this.cancelReturn = this.line.clock.after(this.line.holdMs, () => this.giveBack());
    return true;
  }

  /** Call it when the attempt is over. */
  end(): void {
    if (!this.cancelReturn) this.giveBack();
  }

  private giveBack(): void {
    this.isReturned = true;
    this.line.returned();
  }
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
    readonly clock: Clock,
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

  get holdMs(): number {
    return (PACE.secondMs * Math.ceil(this.pace.rate)) / this.pace.rate;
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

  spaceOut(): void {
    this.nextAt = this.clock.now() + (PACE.spacing * PACE.secondMs) / this.pace.rate;
  }

  /** Returns a function that leaves the line. */
  join(waiter: Waiter, isFirstRequest: boolean): Cancel {
    const queue = isFirstRequest ? this.starting : this.continuing;
    queue.push(waiter);
    this.handOut();
    return () => queue.includes(waiter) && queue.splice(queue.indexOf(waiter), 1)[0]?.grant(null);
  }

  returned(): void {
    this.taken--;
    this.handOut();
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

  private take(): Turn {
    this.taken++;
    return new Turn(this);
  }
}
