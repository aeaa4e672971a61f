import type { Clock } from '../../base/clock';
import type { ConnectTimings } from '../tls/connect';

const MOST_ADDRESSES = 4_096;
/** A connection that is accepted sooner was accepted by a box beside us, and says nothing of the path beyond. */
const NEARBY_MS = 5;
const TIMER_ERROR_MS = 2;
/** A close may have been a restart, and no timeout. */
const CLOSE_MEMORY_MS = 30_000;

/** The two quickest times of a kind. */
type Quickest = readonly [best: number, next: number];

interface Path {
  connects: Quickest;
  answers: Quickest;
  idleClose?: { afterMs: number; at: number };
}

const UNTIMED: Quickest = [Infinity, Infinity];

const withTime = ([best, next]: Quickest, ms: number): Quickest =>
  ms < best ? [ms, best] : [best, Math.min(next, ms)];

/** What recent, verified connections have shown of their addresses. Sites that share one pool their evidence. */
export class AddressHistory {
  private readonly paths = new Map<string, Path>();

  constructor(private readonly clock: Pick<Clock, 'now'>) {}

  connected(address: string, { connectMs, hasSlept, handshakeTripMs }: ConnectTimings): void {
    const path = this.paths.get(address) ?? { connects: UNTIMED, answers: UNTIMED };
    if (hasSlept || connectMs < NEARBY_MS) path.connects = withTime(path.connects, connectMs);
    path.answers = withTime(path.answers, handshakeTripMs);
    // A map keeps the order of insertion, so its first address is the one used longest ago.
    this.paths.delete(address);
    this.paths.set(address, path);
    if (this.paths.size > MOST_ADDRESSES) this.paths.delete(this.paths.keys().next().value ?? '');
  }

  answered(address: string, firstByteMs: number): void {
    const path = this.paths.get(address);
    if (path) path.answers = withTime(path.answers, firstByteMs);
  }

  closedIdle(address: string, afterMs: number): void {
    const path = this.paths.get(address);
    if (path)
      path.idleClose = { afterMs: Math.min(afterMs, this.idleCloseMs(address)), at: this.clock.now() };
  }

  /** The soonest that this address has lately closed an idle connection. */
  idleCloseMs(address: string): number {
    const close = this.paths.get(address)?.idleClose;
    return close && this.clock.now() - close.at < CLOSE_MEMORY_MS ? close.afterMs : Infinity;
  }

  /** No round trip was seen to be quicker. */
  quickestRoundTrip(address: string): number {
    return this.timesOf(address)[0];
  }

  /** No round trip is likely to be quicker. The further apart the best two are, the less they are trusted. */
  leastRoundTrip(address: string): number {
    const [best, next] = this.timesOf(address);
    return Math.max(0, best - 2 * (next - best) - TIMER_ERROR_MS);
  }

  private timesOf(address: string): Quickest {
    const path = this.paths.get(address);
    if (!path) return [0, Infinity];
    return path.connects[0] < NEARBY_MS ? path.answers : path.connects.reduce(withTime, path.answers);
  }
}
