import { EVIDENCE, SLOW_LINK } from './tuning';

export interface Attempt {
  startedAt: number;
  /** Infinity while it is open. */
  endedAt: number;
}

/** How many items at the start of a sorted list pass the test. */
export function countUpTo<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The latest attempts of one kind, in the order of their starts. */
export class Series<Entry extends Attempt> {
  private entries: Entry[] = [];

  get last(): Entry | undefined {
    return this.entries.at(-1);
  }

  start(now: number, known: Omit<Entry, keyof Attempt | 'result'>): Entry {
    const entry = { startedAt: now, endedAt: Infinity, result: 'open', ...known } as Attempt as Entry;
    if (this.entries.push(entry) > 2 * EVIDENCE.kept) this.entries = this.entries.slice(-EVIDENCE.kept);
    return entry;
  }

  /** Those that began after `from`, and by `to`. */
  between(from: number, to = Infinity): Entry[] {
    return this.entries.slice(this.indexAfter(from), this.indexAfter(to));
  }

  /** The `count` others that began nearest to it in order, and within `withinMs`. */
  around(entry: Entry, count: number, withinMs: number): Entry[] {
    const index = this.entries.lastIndexOf(entry, this.indexAfter(entry.startedAt) - 1);
    const first = Math.max(0, Math.min(index - count / 2, this.entries.length - count - 1));
    return this.entries
      .slice(first, first + count + 1)
      .filter((other) => other !== entry && Math.abs(other.startedAt - entry.startedAt) <= withinMs);
  }

  /** The newest that have ended, back to the first that fails the test. */
  trailing(test: (entry: Entry) => boolean): Entry[] {
    const hasEnded = ({ endedAt }: Entry): boolean => endedAt < Infinity;
    const before = this.entries.findLastIndex((entry) => hasEnded(entry) && !test(entry));
    return this.entries.slice(before + 1).filter(hasEnded);
  }

  private indexAfter(time: number): number {
    return countUpTo(this.entries, ({ startedAt }) => startedAt <= time);
  }
}

/** How long a handshake takes when nothing holds it up: the lowest median of any batch in the last minutes. */
export class UsualTime {
  private batch: number[] = [];
  private lowest = { since: -Infinity, ms: Infinity, earlierMs: Infinity };

  /** Records a time, and says whether it is slow. */
  isSlow(ms: number, now: number): boolean {
    if (now - this.lowest.since > SLOW_LINK.periodMs)
      this.lowest = { since: now, ms: Infinity, earlierMs: this.lowest.ms };
    const isFull = this.batch.push(ms) === SLOW_LINK.batch;
    if (isFull || this.lowest.ms === Infinity) {
      const median = this.batch.sort((one, other) => one - other)[(this.batch.length - 1) >> 1] ?? ms;
      this.lowest.ms = Math.min(this.lowest.ms, median);
    }
    if (isFull) this.batch = [];
    return ms > SLOW_LINK.factor * Math.min(this.lowest.ms, this.lowest.earlierMs) + SLOW_LINK.extraMs;
  }
}
