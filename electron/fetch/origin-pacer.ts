import type { Clock } from '../base/clock';

/** Ends a turn. Only a request that was written makes the next one wait. Later calls do nothing. */
export type EndTurn = (written: boolean) => void;

/** Spaces out the requests to each origin, whichever domain's check they belong to. */
export class OriginPacer {
  private readonly lastTurns = new Map<string, Promise<void>>();

  constructor(private readonly clock: Clock) {}

  async turn(host: string, intervalMs: number): Promise<EndTurn> {
    if (intervalMs === 0) return () => undefined;
    const previous = this.lastTurns.get(host);
    let letNextGo!: () => void;
    const mine = new Promise<void>((resolve) => (letNextGo = resolve));
    this.lastTurns.set(host, mine);
    await previous;

    const passAt = (due: number): void => {
      // A timer counts from the start of the loop's turn, so it can fire early.
      const left = due - this.clock.now();
      if (left > 0) return void this.clock.after(Math.ceil(left), () => passAt(due));
      if (this.lastTurns.get(host) === mine) this.lastTurns.delete(host);
      letNextGo();
    };
    let ended = false;
    return (written) => {
      if (!ended) passAt(written ? this.clock.now() + intervalMs : 0);
      ended = true;
    };
  }
}
