import { KINDS, type Surge } from '../health/surge';
import { PACE } from '../health/tuning';

/** How many requests a second an address or a network may get. */
export class Pace {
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
