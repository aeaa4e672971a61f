import { checkDomain, type CheckContext } from '../census/check';
import type { Network } from '../net/network';
import { SiteSession } from '../net/site-session';
import type { Seed, Settled } from '../store/crawl-ledger';
import { Throttle } from './throttle';

export interface DispatcherEvents {
  onSettled: (settled: Settled) => void;
  /** A check threw. That is a bug of ours, and its domain is unprocessed. */
  onBug: (error: unknown) => void;
}

const MOST_STRIKES = 3;

/** Starts claimed domains as fast as the slots can use them, and sees each to its end. */
export class Dispatcher {
  readonly throttle = new Throttle();
  /** While this is false, no domain starts. */
  isOpen = true;
  /** Domains in a row that failed without one response. */
  failuresInARow = 0;
  private readonly ready: Seed[] = [];
  private readonly active = new Map<Seed, SiteSession>();
  private readonly strikes = new WeakMap<Seed, number>();
  private starting = 0;

  constructor(
    private readonly network: Network,
    private readonly context: Omit<CheckContext, 'session'>,
    private readonly events: DispatcherEvents,
  ) {}

  get readyCount(): number {
    return this.ready.length;
  }

  get activeCount(): number {
    return this.active.size;
  }

  add(seeds: readonly Seed[]): void {
    this.ready.push(...seeds);
    this.admit();
  }

  /** Gives back every domain that has been sent nothing. The others run on to their end. */
  recall(): Seed[] {
    this.isOpen = false;
    const calledOff = [...this.active].filter(([, session]) => session.callOff()).map(([seed]) => seed);
    for (const seed of calledOff) this.active.delete(seed);
    return [...this.ready.splice(0), ...calledOff];
  }

  private admit(): void {
    while (this.isOpen && this.starting < this.throttle.starting && this.active.size < this.throttle.active) {
      const seed = this.network.watch.isDoubtful() ? undefined : this.ready.shift();
      if (!seed) return;
      void this.check(seed);
    }
  }

  private async check(seed: Seed): Promise<void> {
    let isStarting = true;
    const leaveStart = (): void => {
      if (!isStarting) return;
      isStarting = false;
      this.starting--;
      this.admit();
    };
    const session = new SiteSession(this.network, (event) => {
      // Slow names make room for others, unless it is the resolver that is slow.
      if (event === 'slot' || !this.network.watch.loss.isStrained()) leaveStart();
    });
    const since = performance.now();
    this.starting++;
    this.active.set(seed, session);

    const end = await checkDomain(seed.name, { ...this.context, session }).catch((error: unknown) => {
      this.events.onBug(error);
      return 'unprocessed' as const;
    });
    session.close();
    if (this.active.delete(seed)) {
      if (end === 'interrupted' && !session.hasSent && this.mayTryLater(seed, since)) this.ready.push(seed);
      else this.settle({ seed, result: end === 'interrupted' ? 'unprocessed' : end });
    }
    leaveStart();
    this.admit();
  }

  /** A domain that cannot be judged although nothing is wrong here must not keep the crawl from ending. */
  private mayTryLater(seed: Seed, since: number): boolean {
    const { watch } = this.network;
    const wasFault = watch.hold() !== null || watch.isDoubtful() || watch.brokeSince(since, 'resolver');
    const strikes = (this.strikes.get(seed) ?? 0) + Number(!wasFault);
    this.strikes.set(seed, strikes);
    return strikes < MOST_STRIKES;
  }

  private settle(settled: Settled): void {
    const outcome = settled.result === 'unprocessed' ? null : settled.result.outcome;
    if (outcome === 'timeout' || outcome === 'network-error') this.failuresInARow++;
    else if (outcome && outcome !== 'opted-out' && outcome !== 'invalid-domain') this.failuresInARow = 0;
    this.events.onSettled(settled);
  }
}
