import { seededRandom } from '../base/random';

/** Seeded choices, so that a simulated site is the same on every run. */
export class Dice {
  readonly next: () => number;

  constructor(seed: number) {
    this.next = seededRandom(seed);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)] as T;
  }

  weighted<T extends string>(weights: Partial<Record<T, number>>): T {
    const entries = Object.entries(weights) as [T, number][];
    let left = this.next() * entries.reduce((total, [, weight]) => total + weight, 0);
    return (entries.find(([, weight]) => (left -= weight) < 0) ?? this.pick(entries))[0];
  }

  /** A delay around `medianMs`, skewed to the slow side as real ones are. */
  delay(medianMs: number): number {
    return Math.round(medianMs * 6 ** (this.next() - this.next()));
  }
}
