import { MAX_CLAIMED, MAX_CLAIMED_UNASKED } from '../../shared/census/method';
import type { ClaimChanges, Target, Settled } from '../store/crawl-writer';
import { sum } from '../../shared/basics/collections';

/**
 * Which domains are claimed on the disk, and what the next write changes. A crash costs every claimed
 * domain, so one is claimed only just before its first request, and given back if that could not be sent.
 */
export class Claims {
  /** In the order of asking. */
  private readonly wanted = new Map<Target, () => void>();
  /** On their way to the disk. */
  private readonly unsynced = new Map<Target, () => void>();
  private readonly held = new Set<Target>();
  private readonly unasked = new Set<Target>();
  private readonly givenBack = new Set<Target>();
  private settled: Settled[] = [];
  private unwritten: ClaimChanges[] = [];

  get unwrittenResults(): number {
    return this.settled.length + sum(this.unwritten, ({ settled }) => settled.length);
  }

  /** Resolves when the claim would survive a power cut, or has been withdrawn. */
  claim(target: Target): Promise<void> {
    if (this.givenBack.delete(target)) return Promise.resolve();
    return new Promise((resolve) => this.wanted.set(target, resolve));
  }

  asked(target: Target): void {
    this.unasked.delete(target);
  }

  /** For a domain that has been sent nothing. */
  giveBack(target: Target): void {
    for (const waiting of [this.wanted, this.unsynced]) {
      waiting.get(target)?.();
      waiting.delete(target);
    }
    if (this.held.has(target)) this.givenBack.add(target);
  }

  settle(settled: Settled): void {
    this.givenBack.delete(settled.target);
    this.settled.push(settled);
  }

  /** Whether a write would let a waiting domain continue. */
  canGrant(): boolean {
    return this.wanted.size > 0 && this.room() > 0;
  }

  /** All that the disk has yet to learn. Whatever happens during the write goes into the next. */
  changes(): readonly ClaimChanges[] {
    const { settled } = this;
    // A domain that ended without a request is claimed along with its result.
    const unclaimed = settled.map(({ target }) => target).filter((target) => !this.held.has(target));
    const claimed = [...[...this.wanted.keys()].slice(0, this.room()), ...unclaimed];
    const released = [...this.givenBack];
    if (claimed.length + released.length + settled.length > 0)
      this.unwritten.push({ claimed, released, settled });
    for (const target of claimed) {
      const grant = this.wanted.get(target);
      if (!grant) continue;
      this.wanted.delete(target);
      this.unsynced.set(target, grant);
      this.held.add(target);
      this.unasked.add(target);
    }
    for (const target of [...released, ...settled.map((each) => each.target)]) {
      this.held.delete(target);
      this.unasked.delete(target);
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
    const leaving =
      this.givenBack.size + this.settled.filter(({ target }) => this.unasked.has(target)).length;
    const free = MAX_CLAIMED - this.held.size;
    return Math.min(MAX_CLAIMED_UNASKED - this.unasked.size + leaving, free + leaving);
  }
}
