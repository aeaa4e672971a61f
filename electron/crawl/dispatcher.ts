import { MAX_CLAIMED } from '../../shared/census/method';
import type { CheckEnd } from '../census/check';
import type { Network } from '../net/network';
import type { SessionOwner, SiteSession } from '../net/site-session';
import type { Seed, Settled } from '../store/crawl-ledger';
import type { Claims } from './claims';
import type { Throttle } from './throttle';

export interface DispatcherParts {
  network: Network;
  claims: Claims;
  throttle: Pick<Throttle, 'starting'>;
  startCheck: (name: string, owner: SessionOwner) => { session: SiteSession; end: Promise<CheckEnd> };
  onSettled: (settled: Settled) => void;
  /** A check threw. That is a bug of ours, and its domain is unprocessed. */
  onBug: (error: unknown) => void;
}

const MOST_STRIKES = 3;

/** Starts domains as fast as the slots can use them, and sees each to its end. */
export class Dispatcher {
  /** While this is false, no domain starts. */
  isOpen = true;
  /** Domains in a row that failed without one response. */
  failuresInARow = 0;
  private readonly ready: Seed[] = [];
  private readonly active = new Map<Seed, SiteSession>();
  private readonly strikes = new WeakMap<Seed, number>();
  private starting = 0;

  constructor(private readonly parts: DispatcherParts) {}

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

  /** Drops every domain that has been sent nothing, and says how many. The others run on to their end. */
  recall(): number {
    this.isOpen = false;
    const calledOff = [...this.active].filter(([, session]) => session.callOff()).map(([seed]) => seed);
    for (const seed of calledOff) {
      this.active.delete(seed);
      this.parts.claims.giveBack(seed);
    }
    return this.ready.splice(0).length + calledOff.length;
  }

  private admit(): void {
    const { network, claims, throttle } = this.parts;
    while (
      this.isOpen &&
      this.starting < throttle.starting &&
      this.active.size + claims.unwrittenResults < MAX_CLAIMED
    ) {
      const seed = network.judge.mayStart() ? this.ready.shift() : undefined;
      if (!seed) return;
      void this.check(seed);
    }
  }

  private async check(seed: Seed): Promise<void> {
    const { network, claims, startCheck, onBug } = this.parts;
    let isStarting = true;
    const leaveStart = (): void => {
      if (!isStarting) return;
      isStarting = false;
      this.starting--;
      this.admit();
    };
    const since = network.clock.now();
    this.starting++;
    const { session, end: ending } = startCheck(seed.name, {
      onProgress: (event) => {
        // Slow names make room for others, unless it is the resolver that is slow.
        if (event === 'slot' || !network.watch.loss.isStrained()) leaveStart();
      },
      claim: () => claims.claim(seed),
      onTried: (hasSent) => (hasSent ? claims.asked(seed) : claims.giveBack(seed)),
    });
    this.active.set(seed, session);

    const end = await ending.catch((error: unknown) => {
      onBug(error);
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
    const { watch, judge } = this.parts.network;
    const wasFault = judge.hold() !== null || !judge.mayStart() || watch.brokeSince(since, 'resolver');
    const strikes = (this.strikes.get(seed) ?? 0) + Number(!wasFault);
    this.strikes.set(seed, strikes);
    return strikes < MOST_STRIKES;
  }

  private settle(settled: Settled): void {
    const outcome = typeof settled.result === 'string' ? null : settled.result.outcome;
    if (outcome === 'timeout' || outcome === 'network-error') this.failuresInARow++;
    else if (outcome && outcome !== 'opted-out' && outcome !== 'invalid-domain') this.failuresInARow = 0;
    this.parts.claims.settle(settled);
    this.parts.onSettled(settled);
  }
}
