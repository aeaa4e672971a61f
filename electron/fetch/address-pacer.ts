import { getOrInsert } from '../../shared/basics/collections';
import type { Cancel, Clock } from '../base/clock';
import { AddressLimit, type Refusal } from '../health/address-limit';
import { isLoopback } from '../net/address-guard';

const REVIEW_MS = 250;
/** A second, and a little more for requests that bunch up on the way. */
const SECOND_MS = 1_020;
/** Of an even spacing. The rest lets a late turn be made up for. */
const SPACING = 0.8;
const FORGET_AFTER_MS = 20_000;

/**
 * The right to send one request to an address, with the connection that it needs. A turn comes free a second after
 * it was last used, so an address with N turns gets at most N requests, and N new connections, in any second.
 */
export class Turn {
  private cancelReturn: Cancel | null = null;
  private isReturned = false;

  constructor(
    readonly address: string,
    private readonly line: Line | null,
  ) {}

  /** Call it to connect, and to write. False if connecting took so long that the turn has gone to another. */
  use(): boolean {
    if (this.isReturned) return false;
    this.cancelReturn?.();
    // A request that had to connect comes late, and some limits allow no two close together.
    if (this.line?.limit.isRestrained) this.line.spaceOut();
    this.cancelReturn = this.line?.clock.after(this.line.holdMs, () => this.giveBack()) ?? null;
    return true;
  }

  /** Call it when the attempt is over. */
  end(): void {
    if (!this.line) return;
    if (!this.cancelReturn) this.giveBack();
    this.line.users--;
    this.line.usedAt = this.line.clock.now();
  }

  private giveBack(): void {
    this.isReturned = true;
    this.line?.returned();
  }
}

type Grant = (turn: Turn | null) => void;

/** One address's turns, and the requests that wait for one. Domains that are under way go first. */
class Line {
  readonly limit = new AddressLimit();
  readonly continuing: Grant[] = [];
  readonly starting: Grant[] = [];
  /** The attempts that have been given a turn, and have not ended. */
  users = 0;
  usedAt = 0;
  private taken = 0;
  private nextAt = -Infinity;
  private cancelWake: Cancel | null = null;

  constructor(
    private readonly address: string,
    readonly clock: Clock,
  ) {}

  get waiting(): number {
    return this.continuing.length + this.starting.length;
  }

  get holdMs(): number {
    return (SECOND_MS * this.turns) / this.limit.rate;
  }

  private get turns(): number {
    return Math.ceil(this.limit.rate);
  }

  takeIfFree(): Turn | null {
    const isFree = this.waiting === 0 && this.taken < this.turns && this.clock.now() >= this.limit.resumesAt;
    return isFree ? this.take() : null;
  }

  spaceOut(): void {
    this.nextAt = this.clock.now() + (SPACING * SECOND_MS) / this.limit.rate;
  }

  returned(): void {
    this.taken--;
    this.handOut();
  }

  /** Turns that were waited for are spaced out, so that a busy address gets no bursts. */
  handOut(): void {
    if (this.cancelWake || this.waiting === 0 || this.taken >= this.turns) return;
    const now = this.clock.now();
    const waitMs = Math.max(this.nextAt, this.limit.resumesAt) - now;
    if (waitMs <= 0) {
      this.spaceOut();
      this.limit.waited(now);
      (this.continuing.shift() ?? this.starting.shift())?.(this.take());
      return this.handOut();
    }
    this.cancelWake = this.clock.after(Math.min(Math.ceil(waitMs), SECOND_MS), () => {
      this.cancelWake = null;
      this.handOut();
    });
  }

  private take(): Turn {
    this.taken++;
    this.users++;
    return new Turn(this.address, this);
  }
}

/** Paces each IP address across all the sites that share it. Addresses are kept in memory only, and loopback is exempt. */
export class AddressPacer {
  private readonly lines = new Map<string, Line>();
  /** The lines that have a refusal to decide, or requests waiting. */
  private readonly watched = new Set<Line>();
  private stopReviewing: Cancel | null = null;
  private sweptAt = 0;

  constructor(private readonly clock: Clock) {}

  /** The domains that wait in line for their first request. */
  get startingCount(): number {
    let count = 0;
    for (const line of this.watched) count += line.starting.length;
    return count;
  }

  /** Null for loopback. */
  limitOf(address: string): AddressLimit | null {
    return isLoopback(address) ? null : this.lineOf(address).limit;
  }

  /** How many more new domains may wait in line. A line is kept just long enough never to run dry. */
  roomAt(address: string): number {
    const line = this.lineOf(address);
    return Math.max(2, Math.ceil(line.limit.rate / 2)) - line.starting.length;
  }

  takeIfFree(address: string): Turn | null {
    return isLoopback(address) ? new Turn(address, null) : this.lineOf(address).takeIfFree();
  }

  /** Returns a function that leaves the line. `grant` then gets null. */
  join(address: string, isFirstRequest: boolean, grant: Grant): Cancel {
    const line = this.lineOf(address);
    const queue = isFirstRequest ? line.starting : line.continuing;
    queue.push(grant);
    this.watch(line);
    line.handOut();
    return () => queue.includes(grant) && queue.splice(queue.indexOf(grant), 1)[0]?.(null);
  }

  /** The refusal gets its verdict at once, or in a later review. */
  report(address: string, refusal: Refusal): void {
    const line = this.lineOf(address);
    line.limit.refused(refusal);
    line.limit.review(refusal.at, 0);
    this.watch(line);
  }

  private lineOf(address: string): Line {
    const now = this.clock.now();
    if (now - this.sweptAt > FORGET_AFTER_MS) this.sweep(now);
    const line = getOrInsert(this.lines, address, () => new Line(address, this.clock));
    line.usedAt = now;
    return line;
  }

  private sweep(now: number): void {
    this.sweptAt = now;
    for (const [address, line] of this.lines) {
      const isIdle = line.users === 0 && !this.watched.has(line) && now - line.usedAt > FORGET_AFTER_MS;
      if (isIdle && !line.limit.isRestrained) this.lines.delete(address);
    }
  }

  private watch(line: Line): void {
    this.watched.add(line);
    this.stopReviewing ??= this.clock.every(REVIEW_MS, () => this.review());
  }

  private review(): void {
    const now = this.clock.now();
    for (const line of this.watched) {
      line.limit.review(now, line.users + line.waiting > 0 ? 0 : now - line.usedAt);
      line.handOut();
      if (line.waiting === 0 && !line.limit.isDeciding) this.watched.delete(line);
    }
    if (this.watched.size > 0) return;
    this.stopReviewing?.();
    this.stopReviewing = null;
  }
}
