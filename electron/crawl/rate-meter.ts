const RATE_WINDOW_MS = 5_000;
const FORECAST_WINDOW_MS = 60_000;

/** The pace of a count that only grows. Times are milliseconds. */
export class RateMeter {
  private readonly samples: { at: number; count: number }[] = [];

  record(at: number, count: number): void {
    this.samples.push({ at, count });
    while ((this.samples[1]?.at ?? at) < at - FORECAST_WINDOW_MS) this.samples.shift();
  }

  perSecond(): number {
    return this.over(RATE_WINDOW_MS);
  }

  /** Null until there is enough to go by, and while nothing moves. */
  secondsFor(remaining: number): number | null {
    const firstMoving = this.samples.find(({ count }) => count > 0);
    const span = firstMoving ? (this.samples.at(-1)?.at ?? 0) - firstMoving.at : 0;
    // The first seconds only fill the pipeline, and would make the forecast too gloomy.
    const rate = this.over(Math.min(FORECAST_WINDOW_MS, span * 0.6));
    return span < 3_000 || rate === 0 || this.perSecond() === 0 ? null : remaining / rate;
  }

  private over(windowMs: number): number {
    const last = this.samples.at(-1);
    const first = last && this.samples.find(({ at }) => at >= last.at - windowMs);
    return first && last.at > first.at ? (1000 * (last.count - first.count)) / (last.at - first.at) : 0;
  }
}
