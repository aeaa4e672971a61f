import { MAX_CLAIMED, MAX_CLAIMED_UNASKED } from '../../shared/census/method';
import type { ClaimChanges, Seed, Settled } from '../store/crawl-ledger';
import { sum } from '../../shared/basics/collections';

/**
 * Which domains are claimed on the disk, and what the next write changes. A crash costs every claimed
 * domain, so one is claimed only just before its first request, and given back if that could not be sent.
 */
export class Claims {
  /** In the order of asking. */
  private readonly wanted = new Map<Seed, () => void>();
  /** On their way to the disk. */
  private readonly unsynced = new Map<Seed, () => void>();
  private readonly held = new Set<Seed>();
  private readonly unasked = new Set<Seed>();
  private readonly givenBack = new Set<Seed>();
  private settled: Settled[] = [];
  private unwritten: ClaimChanges[] = [];

  get unwrittenResults(): number {
    return this.settled.length + sum(this.unwritten, ({ settled }) => settled.length);
  }

  /** Resolves when the claim would survive a power cut, or has been withdrawn. */
  claim(seed: Seed): Promise<void> {
    if (this.givenBack.delete(seed)) return Promise.resolve();
    return new Promise((resolve) => this.wanted.set(seed, resolve));
  }

  asked(seed: Seed): void {
    this.unasked.delete(seed);
  }

  /** For a domain that has been sent nothing. */
  giveBack(seed: Seed): void {
    for (const waiting of [this.wanted, this.unsynced]) {
      waiting.get(seed)?.();
      waiting.delete(seed);
    }
    if (this.held.has(seed)) this.givenBack.add(seed);
  }

  settle(settled: Settled): void {
    this.givenBack.delete(settled.seed);
    this.settled.push(settled);
  }

  /** Whether a write would let a waiting domain go on. */
  canGrant(): boolean {
    return this.wanted.size > 0 && this.room() > 0;
  }

  /** All that the disk has yet to learn. Whatever happens during the write goes into the next. */
  changes(): readonly ClaimChanges[] {
    const { settled } = this;
    // A domain that ended without a request is claimed along with its result.
    const unclaimed = settled.map(({ seed }) => seed).filter((seed) => !this.held.has(seed));
    const claimed = [...[...this.wanted.keys()].slice(0, this.room()), ...unclaimed];
    const released = [...this.givenBack];
    if (claimed.length + released.length + settled.length > 0)
      this.unwritten.push({ claimed, released, settled });
    for (const seed of claimed) {
      const grant = this.wanted.get(seed);
      if (!grant) continue;
      this.wanted.delete(seed);
      this.unsynced.set(seed, grant);
      this.held.add(seed);
      this.unasked.add(seed);
    }
    for (const seed of [...released, ...settled.map((each) => each.seed)]) {
      this.held.delete(seed);
      this.unasked.delete(seed);
    }
    this.givenBack.clear();
    this.settled = [];
    return this.unwritten;
  }

  markWritten(): void {
    this.unwritten = [];
    for (const grant of this.unsynced.values()) grant();
    this.unsynced.clear();
  }

  /** Those that the same write gives back or settles make room. */
  private room(): number {
    const leaving = this.givenBack.size + this.settled.filter(({ seed }) => this.unasked.has(seed)).length;
    const free = MAX_CLAIMED - this.held.size;
    return Math.min(MAX_CLAIMED_UNASKED - this.unasked.size + leaving, free + leaving);
  }
}
