import type { Hold } from '../../shared/crawls';
import { MAX_CLAIMED } from '../../shared/method';

/** Enough domains in DNS or in line that a freed slot is taken at once. */
const MOST_STARTING = 64;
const FEWEST = 8;
const ADJUST_MS = 1_000;

/** How many domains may be at work: cut sharply when our side struggles, and raised gently after. */
export class Throttle {
  /** Domains that have not had a slot yet. */
  starting = MOST_STARTING;
  /** All domains under way. Each can hold two sockets. */
  active = MAX_CLAIMED;
  private adjustedAt = -Infinity;

  adjust(hold: Hold | null, activeNow: number, now: number): void {
    if (now - this.adjustedAt < ADJUST_MS) return;
    this.adjustedAt = now;
    this.starting =
      hold === 'resolver-strain'
        ? Math.max(FEWEST, this.starting >> 1)
        : Math.min(MOST_STARTING, this.starting + 4);
    if (hold === 'resources')
      this.active = Math.max(FEWEST, Math.floor(Math.min(this.active, activeNow) * 0.75));
    else this.active = Math.min(MAX_CLAIMED, Math.ceil(this.active * 1.05));
  }
}
