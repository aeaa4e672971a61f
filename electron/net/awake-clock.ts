const TICK_MS = 50;
/** A tick that is later than this means that the process could not run. */
const STALL_MS = 150;
const BREAK_MS = 1_000;

interface Deadline {
  due: number;
  action: () => void;
}

/**
 * Measures only the time in which this process could have read a reply, so that a stall of ours is
 * never charged to a site. It also notices breaks: long stalls, sleep and jumps of the wall clock.
 */
export class AwakeClock {
  /** On the scale of `performance.now()`. */
  lastBreakAt = -Infinity;
  private stalledMs = 0;
  private lastRead = performance.now();
  private wallOffset = Date.now() - this.lastRead;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private readonly deadlines = new Set<Deadline>();

  constructor(private readonly onBreak: (lastedMs: number) => void = () => undefined) {}

  now(): number {
    const read = performance.now();
    const gap = read - this.lastRead;
    // Some systems stop the monotonic clock during sleep. Then only the wall clock shows it.
    const wallOffset = Date.now() - read;
    const drift = wallOffset - this.wallOffset;
    this.lastRead = read;
    this.wallOffset = wallOffset;
    if (gap > STALL_MS) this.stalledMs += gap - TICK_MS;
    if (gap > BREAK_MS || Math.abs(drift) > BREAK_MS) this.markBreak(gap + Math.max(0, drift));
    return read - this.stalledMs;
  }

  markBreak(lastedMs = 0): void {
    this.lastBreakAt = performance.now();
    this.onBreak(lastedMs);
  }

  /** Calls `action` after `ms` of awake time. Returns a function that cancels it. */
  after(ms: number, action: () => void): () => void {
    const deadline = { due: this.now() + ms, action };
    this.deadlines.add(deadline);
    return () => this.deadlines.delete(deadline);
  }

  /** Few deadlines are ever reached, so one gets a timer of its own only in its last tick. */
  private tick(): void {
    const now = this.now();
    for (const deadline of this.deadlines) {
      // One more turn of the loop reads whatever has already arrived.
      if (deadline.due - now < TICK_MS)
        setTimeout(
          () => setImmediate(() => this.fire(deadline)),
          Math.max(0, Math.ceil(deadline.due - now)) + 1,
        );
    }
  }

  private fire(deadline: Deadline): void {
    if (this.now() >= deadline.due && this.deadlines.delete(deadline)) deadline.action();
  }

  /** Whatever still waits for a deadline is ended now, so that no socket is left open. */
  close(): void {
    clearInterval(this.ticker);
    for (const deadline of this.deadlines) if (this.deadlines.delete(deadline)) deadline.action();
  }
}
