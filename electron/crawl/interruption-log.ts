import type { Hold, Interruption } from '../../shared/crawls/crawls';
import type { Clock } from '../base/clock';

/** Trouble that comes back within this time counts as one interruption. */
const MERGE_MS = 10_000;

/** The interruptions of one run, until the ledger has them. */
export class InterruptionLog {
  private readonly latest = new Map<Interruption['kind'], Interruption>();
  private readonly unwritten = new Set<Interruption>();
  private writing: Interruption[] = [];
  private current: Interruption | null = null;

  constructor(private readonly clock: Pick<Clock, 'wall'>) {}

  setHold(hold: Hold | null): void {
    if (hold === (this.current?.kind ?? null)) return;
    if (this.current) this.end(this.current);
    this.current = hold && this.begin(hold, this.clock.wall());
  }

  noteStall(lastedMs: number): void {
    this.end(this.begin('stall', this.clock.wall() - lastedMs));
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
    const goesOn = earlier?.endedAt && Math.abs(at - Date.parse(earlier.endedAt)) < MERGE_MS;
    const interruption = goesOn ? earlier : { kind, startedAt: new Date(at).toISOString(), endedAt: null };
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
