export const CEILING_PER_SECOND = 1;
const MOST_AT_ONCE = 3;
const LONGEST_BACKOFF_MS = 60_000;
/** How soon to ask again while the wait depends on another request. */
const RECHECK_MS = 25;
/** Longer than connecting or an exchange can take. After that, the request's process has died. */
const FLIGHT_LASTS_MS = 35_000;
const REMEMBERED_MS = 600_000;
const LONG_AGO = -Number.MAX_SAFE_INTEGER;

/**
 * The load on one origin, from every visit of every process, which share it as JSON. Its times are on the machine's
 * steady clock. Requests a second apart cannot exceed 60 a minute, so that ceiling needs no count of its own.
 */
export class OriginPace {
  backoffUntil = LONG_AGO;
  private lastWriteAt = LONG_AGO;
  /** What the site asked for, so that a visit that has not read its policy yet keeps to it too. */
  private askedPerSecond = CEILING_PER_SECOND;
  private flights: { id: string; isWritten: boolean; until: number }[] = [];
  private errorsInARow = 0;
  private changedAt = LONG_AGO;
  /** The steady clock stands still while the machine is off, so only the wall clock can tell that a long wait is over. */
  private waitEndsOn = 0;

  static at(now: number, wall: number, json: string | undefined): OriginPace {
    const pace = Object.assign(new OriginPace(), JSON.parse(json ?? '{}') as object);
    const isRecent = now >= pace.changedAt && now - pace.changedAt < REMEMBERED_MS;
    if (!isRecent && wall > pace.waitEndsOn + REMEMBERED_MS) return new OriginPace();
    if (now < pace.changedAt) pace.restarted(now, wall);
    pace.flights = pace.flights.filter(({ until }) => until > now);
    return pace;
  }

  get isIdle(): boolean {
    return this.changedAt === LONG_AGO;
  }

  waitMs(now: number): number {
    const due = Math.max(this.backoffUntil, this.lastWriteAt + 1000 / this.askedPerSecond);
    // A request that is let go but not yet written holds the next back, or a slow connection would close their gap.
    const isBusy = this.flights.length >= MOST_AT_ONCE || this.flights.some(({ isWritten }) => !isWritten);
    return Math.max(due - now, isBusy ? RECHECK_MS : 0);
  }

  begin(id: string, now: number): void {
    this.flights.push({ id, isWritten: false, until: now + FLIGHT_LASTS_MS });
    this.changedAt = now;
  }

  written(id: string, now: number): void {
    this.end(id);
    this.flights.push({ id, isWritten: true, until: now + FLIGHT_LASTS_MS });
    this.lastWriteAt = this.changedAt = now;
  }

  end(id: string): void {
    this.flights = this.flights.filter((flight) => flight.id !== id);
  }

  learn(perSecond: number): void {
    this.askedPerSecond = perSecond;
  }

  backOff(now: number, wall: number, askedMs: number | null): void {
    const ms = askedMs ?? Math.min(LONGEST_BACKOFF_MS, 2_000 * 2 ** this.errorsInARow);
    this.backoffUntil = Math.max(this.backoffUntil, now + ms);
    this.waitEndsOn = wall + this.backoffUntil - now;
    this.errorsInARow++;
    this.changedAt = now;
  }

  recovered(): void {
    this.errorsInARow = 0;
  }

  /** The steady clock has begun again, with the machine. */
  private restarted(now: number, wall: number): void {
    this.backoffUntil = now + this.waitEndsOn - wall;
    this.lastWriteAt = LONG_AGO;
    this.flights = [];
    this.changedAt = now;
  }
}
