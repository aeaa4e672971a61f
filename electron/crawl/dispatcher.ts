import { MAX_CLAIMED } from '../../shared/census/method';
import type { Clock } from '../base/clock';
import type { CheckEnd } from '../census/check';
import type { AddressPacer } from '../fetch/address-pacer';
import type { Owner } from '../fetch/site-sender';
import type { SiteSession } from '../fetch/site-session';
import { backOffMs } from '../health/checks';
import type { HealthMonitor } from '../health/monitor';
import type { Target, Settled } from '../store/crawl-ledger';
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
  private readonly ready: Target[] = [];
  /** Those that a local problem interrupted before their first request. */
  private readonly later: Target[] = [];
  private readonly active = new Map<Target, SiteSession>();
  private readonly strikes = new WeakMap<Target, number>();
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

  add(targets: readonly Target[]): void {
    this.ready.push(...targets);
    const due = this.parked.due();
    for (let next; this.mayStart() && (next = due.next().value);) void this.check(next.target, next.arrived);
    this.admit();
  }

  /** Drops every domain that has been sent nothing, and says how many. The others run on to their end. */
  recall(): number {
    const before = this.unfinishedCount;
    this.isOpen = false;
    for (const [target, session] of this.active) {
      if (session.callOff() && this.active.delete(target)) this.parts.claims.giveBack(target);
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
      const target = this.next();
      if (!target) return;
      void this.check(target);
    }
  }

  /** During an outage, a single domain now and then finds out whether it is over. */
  private mayStart(): boolean {
    const { health, clock } = this.parts;
    return this.isOpen && (!health.isDown || clock.now() - this.startedAt >= backOffMs(health.downForMs));
  }

  private next(): Target | undefined {
    const { health } = this.parts;
    const takesRepeat = !health.isDown && this.later.length > 0 && ++this.started % REPEAT_EVERY === 0;
    return (takesRepeat || this.parked.isFull ? undefined : this.ready.shift()) ?? this.later.shift();
  }

  private async check(target: Target, onStarted?: () => void): Promise<void> {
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
    const { session, end: ending } = startCheck(target.name, {
      isRepeat: this.strikes.has(target),
      onProgress: (event) => {
        // Slow names make room for others, unless it is the resolver that is slow.
        if (event !== 'slow-dns' || !health.isResolverStrained) leaveStart();
      },
      claim: () => claims.claim(target),
      onTried: (hasSent) => (hasSent ? claims.asked(target) : claims.giveBack(target)),
    });
    this.active.set(target, session);

    const end = await ending.catch((error: unknown) => {
      onBug(error);
      return 'unprocessed' as const;
    });
    session.close();
    if (
      this.active.delete(target) &&
      !(end === 'interrupted' && !session.hasSent && this.putBack(target, session))
    )
      this.settle({ target, result: end === 'interrupted' ? 'unprocessed' : end });
    leaveStart();
    this.admit();
  }

  /** False for a domain that never gets a result although the local network is working. It must not keep the crawl from ending. */
  private putBack(target: Target, { deferredTo }: SiteSession): boolean {
    const { isDown, isSlow } = this.parts.health;
    const strikes = this.strikes.get(target) ?? 0;
    if (deferredTo) {
      if (deferredTo.wasRefused) this.strikes.set(target, strikes);
      this.parked.add(deferredTo.address, target);
      return true;
    }
    if (!isDown && !isSlow) this.strikes.set(target, strikes + 1);
    return (this.strikes.get(target) ?? 0) < MOST_STRIKES && this.later.push(target) > 0;
  }

  private settle(settled: Settled): void {
    this.parts.claims.settle(settled);
    this.parts.onSettled(settled);
  }
}
