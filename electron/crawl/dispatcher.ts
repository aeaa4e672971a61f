import { MAX_CLAIMED } from '../../shared/census/method';
import type { Clock } from '../base/clock';
import type { CheckEnd } from '../census/check';
import type { AddressPacer } from '../fetch/address-pacer';
import type { Owner } from '../fetch/site-sender';
import type { SiteSession } from '../fetch/site-session';
import { backOffMs } from '../health/checks';
import type { HealthMonitor } from '../health/monitor';
import type { Seed, Settled } from '../store/crawl-ledger';
import type { Claims } from './claims';
import { ParkedDomains } from './parked-domains';
import type { Throttle } from './throttle';

export interface DispatcherParts {
  clock: Clock;
  health: Pick<HealthMonitor, 'isDown' | 'isSlow' | 'isResolverStrained' | 'downForMs'>;
  addresses: AddressPacer;
  claims: Claims;
  throttle: Pick<Throttle, 'starting'>;
  startCheck: (name: string, owner: Owner) => { session: SiteSession; end: Promise<CheckEnd> };
  onSettled: (settled: Settled) => void;
  /** A check threw. That is a bug of ours, and its domain is unprocessed. */
  onBug: (error: unknown) => void;
}

const MOST_STRIKES = 4;
const BATCH = 8;
/** Domains that come back are mixed with new ones, so that the dead among them do not look like a block. */
const REPEAT_EVERY = 3;

/** Starts domains as fast as the slots can use them, and sees each to its end. */
export class Dispatcher {
  /** While this is false, no domain starts. */
  isOpen = true;
  readonly parked: ParkedDomains;
  private readonly ready: Seed[] = [];
  /** Those that a fault on our side cut off before their first request. */
  private readonly later: Seed[] = [];
  private readonly active = new Map<Seed, SiteSession>();
  private readonly strikes = new WeakMap<Seed, number>();
  private starting = 0;
  private started = 0;
  private startedAt = -Infinity;

  constructor(private readonly parts: DispatcherParts) {
    this.parked = new ParkedDomains(parts.addresses);
  }

  get readyCount(): number {
    return this.ready.length;
  }

  /** The domains that it has been given, and that have no result yet. */
  get unfinishedCount(): number {
    return this.ready.length + this.later.length + this.parked.count + this.active.size;
  }

  add(seeds: readonly Seed[]): void {
    this.ready.push(...seeds);
    const due = this.parked.due();
    for (let next; this.mayStart() && (next = due.next().value);) void this.check(next.seed, next.arrived);
    this.admit();
  }

  /** Drops every domain that has been sent nothing, and says how many. The others run on to their end. */
  recall(): number {
    const before = this.unfinishedCount;
    this.isOpen = false;
    for (const [seed, session] of this.active) {
      if (session.callOff() && this.active.delete(seed)) this.parts.claims.giveBack(seed);
    }
    this.ready.length = this.later.length = 0;
    this.parked.clear();
    return before - this.unfinishedCount;
  }

  private admit(): void {
    const { claims, throttle, addresses } = this.parts;
    // Lookups that start together share a socket, which costs more than they do.
    if (throttle.starting - this.starting < Math.min(BATCH, throttle.starting / BATCH)) return;
    while (
      this.mayStart() &&
      this.starting < throttle.starting &&
      this.active.size + claims.unwrittenResults - addresses.startingCount < MAX_CLAIMED
    ) {
      const seed = this.next();
      if (!seed) return;
      void this.check(seed);
    }
  }

  /** During an outage, a single domain now and then finds out whether it is over. */
  private mayStart(): boolean {
    const { health, clock } = this.parts;
    return this.isOpen && (!health.isDown || clock.now() - this.startedAt >= backOffMs(health.downForMs));
  }

  private next(): Seed | undefined {
    const { health } = this.parts;
    const takesRepeat = !health.isDown && this.later.length > 0 && ++this.started % REPEAT_EVERY === 0;
    return (takesRepeat || this.parked.isFull ? undefined : this.ready.shift()) ?? this.later.shift();
  }

  private async check(seed: Seed, onStarted?: () => void): Promise<void> {
    const { health, claims, startCheck, onBug } = this.parts;
    let isStarting = true;
    const leaveStart = (): void => {
      if (!isStarting) return;
      isStarting = false;
      this.starting--;
      onStarted?.();
      this.admit();
    };
    this.starting++;
    this.startedAt = this.parts.clock.now();
    const { session, end: ending } = startCheck(seed.name, {
      isRepeat: this.strikes.has(seed),
      onProgress: (event) => {
        // Slow names make room for others, unless it is the resolver that is slow.
        if (event !== 'slow-dns' || !health.isResolverStrained) leaveStart();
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
    if (
      this.active.delete(seed) &&
      !(end === 'interrupted' && !session.hasSent && this.putBack(seed, session))
    )
      this.settle({ seed, result: end === 'interrupted' ? 'unprocessed' : end });
    leaveStart();
    this.admit();
  }

  /** False for a domain that can never be judged although nothing is wrong here. It must not keep the crawl from ending. */
  private putBack(seed: Seed, { deferredTo }: SiteSession): boolean {
    const { isDown, isSlow } = this.parts.health;
    const strikes = this.strikes.get(seed) ?? 0;
    if (deferredTo) {
      if (deferredTo.wasRefused) this.strikes.set(seed, strikes);
      this.parked.add(deferredTo.address, seed);
      return true;
    }
    if (!isDown && !isSlow) this.strikes.set(seed, strikes + 1);
    return (this.strikes.get(seed) ?? 0) < MOST_STRIKES && this.later.push(seed) > 0;
  }

  private settle(settled: Settled): void {
    this.parts.claims.settle(settled);
    this.parts.onSettled(settled);
  }
}
