import type { Cancel, Clock } from '../base/clock';

const TICK_MS = 20;
/** A silence longer than this means that the process could not run. */
const STALL_MS = 500;
const BREAK_MS = 1_000;
const BEHIND_MS = 300;
const BEHIND_TICKS = 3;

interface Deadline {
  due: number;
  action: () => void;
}

/**
 * Measures only the time in which this process could run, and how far its event loop is behind, so that
 * no delay of ours is charged to a site. It also notices breaks: long stalls, sleep and jumps of the wall clock.
 */
export class AwakeClock {
  onBreak: (lastedMs: number) => void = () => undefined;
  private brokeAt = -Infinity;
  private stalledMs = 0;
  private lastRead: number;
  private lastTick: number;
  private lastTickLateMs = 0;
  /** When the latest ticks came, if each of them was far behind. */
  private lateTicks: number[] = [];
  private wallOffset: number;
  private readonly stopTicking: Cancel;
  private readonly deadlines = new Set<Deadline>();

  constructor(readonly real: Clock) {
    this.lastRead = this.lastTick = real.now();
    this.wallOffset = real.wall() - this.lastRead;
    this.stopTicking = real.every(TICK_MS, () => this.tick());
  }

  /** On the scale of the real clock. It looks first, since a break may have only just ended. */
  get lastBreakAt(): number {
    this.now();
    return this.brokeAt;
  }

  now(): number {
    const read = this.real.now();
    const gap = read - this.lastRead;
    // Some systems stop the monotonic clock during sleep. Then only the wall clock shows it.
    const wallOffset = this.real.wall() - read;
    const drift = wallOffset - this.wallOffset;
    this.lastRead = read;
    this.wallOffset = wallOffset;
    if (gap > STALL_MS) this.stalledMs += gap - TICK_MS;
    if (gap > BREAK_MS || Math.abs(drift) > BREAK_MS) this.markBreak(gap + Math.max(0, drift));
    return read - this.stalledMs;
  }

  /** How long what is being read now may have lain unread: through the loop's last turn, and this one so far. */
  lagMs(): number {
    return this.lastTickLateMs + Math.max(0, this.now() - this.lastTick - TICK_MS);
  }

  /** The time that the other side is known to have taken, if it was asked at `since` and is heard now. */
  waitedSince(since: number): number {
    return Math.max(0, this.now() - since - this.lagMs());
  }

  /** Whether the loop has been far behind for several turns, all after `since`. */
  isBehind(since: number): boolean {
    return this.lateTicks.filter((at) => at > since).length >= BEHIND_TICKS;
  }

  markBreak(lastedMs = 0): void {
    this.brokeAt = this.real.now();
    this.onBreak(lastedMs);
  }

  /** Calls `action` after `ms` of awake time. Returns a function that cancels it. */
  after(ms: number, action: () => void): Cancel {
    const deadline = { due: this.now() + ms, action };
    this.deadlines.add(deadline);
    return () => this.deadlines.delete(deadline);
  }

  private tick(): void {
    const now = this.now();
    this.lastTickLateMs = Math.max(0, now - this.lastTick - TICK_MS);
    this.lastTick = now;
    this.lateTicks =
      this.lastTickLateMs > BEHIND_MS ? [...this.lateTicks.slice(-BEHIND_TICKS), this.lastRead] : [];
    // A loop that is behind may itself owe the next message of a handshake, and so waits a turn longer.
    const passed = now - this.lastTickLateMs;
    for (const deadline of this.deadlines) {
      // The rest of this turn reads whatever has already arrived.
      if (deadline.due <= passed) setImmediate(() => this.fire(deadline));
    }
  }

  private fire(deadline: Deadline): void {
    if (this.deadlines.delete(deadline)) deadline.action();
  }

  /** Whatever still waits for a deadline is ended now, so that no socket is left open. */
  close(): void {
    this.stopTicking();
    for (const deadline of this.deadlines) this.fire(deadline);
  }
}
