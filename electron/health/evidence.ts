// Whether a scope's recent failures of one kind are more than its usual share explains.
import { countUpTo } from './series';
import { SURGE, USUAL_SHARE } from './tuning';

export type FailureKind = keyof typeof USUAL_SHARE;

interface Mark {
  /** How many domains had passed when its attempt began, and once those that began with it had. A timeout is known long after. */
  position: number;
  end: number;
  startedAt: number;
  part: unknown;
  weight: number;
  /** As it was then, so that a fault which has gone unnoticed for a while does not excuse itself. */
  usual: number;
}

/** The most unusual run of failures that ends at some position. `odds` is the logarithm of its odds against chance. */
export interface Run {
  odds: number;
  share: number;
  usual: number;
  /** Its failures, and the most that one address or network has among them. */
  count: number;
  largestPart: number;
  /** Its first failure. */
  first: Mark;
}

/** When domains passed one stage of their check. */
export class Passes {
  private times: number[] = [];
  private dropped = 0;

  get count(): number {
    return this.dropped + this.times.length;
  }

  add(now: number): void {
    if (this.times.push(now) < 2 * SURGE.keptPasses) return;
    this.times = this.times.slice(SURGE.keptPasses);
    this.dropped += SURGE.keptPasses;
  }

  countAt(time: number): number {
    return this.dropped + countUpTo(this.times, (at) => at < time);
  }
}

/** The logarithm of how much likelier one domain's result is at `share` than at `usual`. */
export function logOdds(hasFailed: boolean, share: number, usual: number): number {
  return Math.log(hasFailed ? share / usual : (1 - share) / (1 - usual));
}

export class Evidence {
  private marks: Mark[] = [];
  private learnt: number;
  /** The domains that it has learnt from, and the passes among those. */
  private domains = 0;
  private passesLearnt = 0;

  constructor(
    private readonly kind: FailureKind,
    private readonly passes: Passes,
    /** More failures than this at one address or network are a matter for that narrower scope. */
    private readonly mostFromOnePart: number,
  ) {
    this.learnt = USUAL_SHARE[kind];
  }

  get usual(): number {
    this.learn(0, this.passes.count - this.passesLearnt);
    this.passesLearnt = this.passes.count;
    return Math.min(SURGE.highestShare, Math.max(USUAL_SHARE[this.kind], this.learnt));
  }

  counted(weight: number): void {
    this.learn(weight, 1);
  }

  /** After a surge: the share that proved to be the sites' own, which may change again soon, or the one from before it. */
  reset(share: number, isNew: boolean): void {
    [this.learnt, this.passesLearnt] = [share, this.passes.count];
    if (isNew) this.domains = 0;
  }

  /** Adds a failure, forgets those before `since`, and gives the run that it ends if that is a surge. */
  add(mark: Mark, since: number): Run | null {
    const kept = this.marks.filter(({ startedAt }) => startedAt >= since).slice(1 - SURGE.keptFailures);
    this.marks = [...kept, mark].sort((one, other) => one.position - other.position);
    const run = this.runTo(mark.end);
    return run && run.odds > Math.log(SURGE.odds * (1 + this.passes.count)) ? run : null;
  }

  /** The position from which failures may yet turn out to be the start of a surge. */
  openFrom(): number {
    const run = this.runTo(this.passes.count);
    return run && run.odds > Math.log(SURGE.openOdds) ? run.first.position : Infinity;
  }

  private runTo(end: number): Run | null {
    const byPart = new Map<unknown, number>();
    let best: Run | null = null;
    let [count, failures, largestPart] = [0, 0, 0];
    for (const first of this.marks.toReversed()) {
      const { position, part, weight, usual } = first;
      const fromPart = byPart.get(part) ?? 0;
      if (position > end || fromPart >= this.mostFromOnePart) continue;
      byPart.set(part, fromPart + 1);
      largestPart = Math.max(largestPart, fromPart + 1);
      count++;
      failures += weight;
      const passed = end - position;
      const share = failures / (failures + passed);
      const odds = failures * logOdds(true, share, usual) + (passed && passed * logOdds(false, share, usual));
      if (share > usual && odds > (best?.odds ?? 0)) best = { odds, share, usual, count, largestPart, first };
    }
    return best;
  }

  private learn(value: number, times: number): void {
    const { fewest, most } = SURGE.learnsOver;
    const over = Math.min(most, fewest + this.domains + times / 2);
    this.learnt = value + (this.learnt - value) * (1 - 1 / over) ** times;
    this.domains += times;
  }
}
