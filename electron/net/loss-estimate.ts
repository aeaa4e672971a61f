import type { Clock } from '../base/clock';

const MEMORY_MS = 4_000;
/** Keeps one or two stray losses from reading as a rate. */
const PRIOR_QUERIES = 4;
const STRAIN_LOSSES = 4;
const FEWEST_QUERIES = 3;
const TOLERATED_DOUBT = 1e-7;

/** The share of recent queries or dials that were lost, judged by those that got through in the end. */
export class LossEstimate {
  private lost = 0;
  private sent = 0;
  private updatedAt = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly strainRate: number,
  ) {}

  /** One got through after `lost` tries had come to nothing. */
  record(lost: number): void {
    this.decay();
    this.lost += lost;
    this.sent += lost + 1;
  }

  isStrained(): boolean {
    return this.rate() > this.strainRate && this.lost >= STRAIN_LOSSES;
  }

  /** Whether so many failures in a row are too unlikely to be the resolver's doing. */
  rulesOutChance(failures: number): boolean {
    return failures >= FEWEST_QUERIES && this.rate() ** failures < TOLERATED_DOUBT;
  }

  private rate(): number {
    this.decay();
    return this.lost / (this.sent + PRIOR_QUERIES);
  }

  private decay(): void {
    const now = this.clock.now();
    const kept = Math.exp((this.updatedAt - now) / MEMORY_MS);
    this.lost *= kept;
    this.sent *= kept;
    this.updatedAt = now;
  }
}
