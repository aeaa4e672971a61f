/** TCP rides out anything shorter. */
const GAP_MS = 1_000;

/** A record of signs of life, which tells whether they ever stopped. */
export class Pulse {
  last: number;
  private gapStart = -Infinity;
  private gapEnd = -Infinity;
  private earlierGapEnd = -Infinity;

  constructor(now: number) {
    this.last = now;
  }

  /** The network worked from `since` to `now`. */
  beat(now: number, since = now): void {
    if (since - this.last > GAP_MS) {
      this.earlierGapEnd = this.gapEnd;
      this.gapStart = this.last;
      this.gapEnd = since;
    } else if (since < this.gapEnd && since - this.gapStart <= GAP_MS) {
      // A slow answer shows that what looked like a gap was none.
      this.gapEnd = this.earlierGapEnd;
    }
    this.last = now;
  }

  brokeSince(time: number): boolean {
    return this.gapEnd >= time;
  }
}
