export const CEILING_PER_SECOND = 1;
const MOST_AT_ONCE = 3;
const LONGEST_BACKOFF_MS = 60_000;
/** How soon to ask again while the wait depends on another request. */
const RECHECK_MS = 25;

/** Milliseconds to wait, from seconds or an HTTP date; null if it is neither. */
export function retryAfterMs(header: string | undefined, wallNow: number): number | null {
  const text = header?.trim() ?? '';
  const ms = /^\d+$/.test(text)
    ? Number(text) * 1000
    : /[a-z]{3}.*\d\d:\d\d/i.test(text)
      ? Date.parse(text) - wallNow
      : NaN;
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}

/**
 * The load on one origin, from every visit. Requests a second apart cannot exceed 60 a minute, so that
 * ceiling needs no count of its own.
 */
export class OriginPace {
  backoffUntil = -Infinity;
  private lastWriteAt = -Infinity;
  private inFlight = 0;
  /** A request that is let go but not yet written holds the next back, or a slow connection would close their gap. */
  private unwritten = 0;
  private errorsInARow = 0;

  waitMs(now: number, perSecond: number): number {
    const due = Math.max(
      this.backoffUntil,
      this.lastWriteAt + 1000 / Math.min(CEILING_PER_SECOND, perSecond),
    );
    return Math.max(due - now, this.unwritten > 0 || this.inFlight >= MOST_AT_ONCE ? RECHECK_MS : 0);
  }

  begin(): void {
    this.inFlight++;
    this.unwritten++;
  }

  written(now: number): void {
    this.unwritten--;
    this.lastWriteAt = now;
  }

  end(): void {
    this.inFlight--;
  }

  backOff(now: number, askedMs: number | null): void {
    this.backoffUntil = Math.max(
      this.backoffUntil,
      now + (askedMs ?? Math.min(LONGEST_BACKOFF_MS, 2_000 * 2 ** this.errorsInARow)),
    );
    this.errorsInARow++;
  }

  recovered(): void {
    this.errorsInARow = 0;
  }
}
