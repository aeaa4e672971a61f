import { isLocalFault, type HoldState, type Interruption } from '../../shared/crawls/holds';
import type { Clock } from '../base/clock';
import { STATUS } from '../health/tuning';

/** The interruptions of one run, until the writer has them. */
export class InterruptionLog {
  private readonly latest = new Map<Interruption['kind'], Interruption>();
  private readonly unwritten = new Set<Interruption>();
  private writing: Interruption[] = [];
  private current: Interruption | null = null;

  constructor(private readonly clock: Pick<Clock, 'wall'>) {}

  setHold(state: HoldState | null): void {
    if (state?.hold === this.current?.kind) return;
    // A hold that takes over from another begins where that ends.
    const lastedMs = (!this.current && state?.lastedMs) || 0;
    if (this.current) this.end(this.current);
    this.current = state && this.begin(state.hold, this.clock.wall() - lastedMs);
  }

  noteStall(lastedMs: number): void {
    this.end(this.begin('stall', this.clock.wall() - lastedMs));
  }

  /** For a domain that a local fault has cost. The fault may have been too short for a hold. */
  explain(lastedMs: number): void {
    const since = this.clock.wall() - lastedMs;
    const isExplained = [...this.latest.values()].some(
      ({ kind, endedAt }) =>
        isLocalFault(kind) && kind !== 'brief-fault' && (!endedAt || Date.parse(endedAt) >= since),
    );
    if (!isExplained) this.end(this.begin('brief-fault', since));
  }

  /** One that changes during the write is in the next too. */
  changes(): Interruption[] {
    this.writing = [...new Set([...this.writing, ...this.unwritten])];
    this.unwritten.clear();
    return this.writing;
  }

  markWritten(): void {
    this.writing = [];
  }

  private begin(kind: Interruption['kind'], at: number): Interruption {
    const earlier = this.latest.get(kind);
    const gapMs = earlier?.endedAt ? at - Date.parse(earlier.endedAt) : Infinity;
    const continues =
      earlier && gapMs < STATUS.mergeMs && at > Date.parse(earlier.startedAt) - STATUS.mergeMs;
    const interruption = continues ? earlier : { kind, startedAt: new Date(at).toISOString(), endedAt: null };
    interruption.endedAt = null;
    this.latest.set(kind, interruption);
    this.unwritten.add(interruption);
    return interruption;
  }

  private end(interruption: Interruption): void {
    interruption.endedAt = new Date(this.clock.wall()).toISOString();
    this.unwritten.add(interruption);
  }
}
