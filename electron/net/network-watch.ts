import { setTimeout as sleep } from 'node:timers/promises';
import type { Hold } from '../../shared/crawls';
import type { AwakeClock } from './awake-clock';
import { Canaries } from './canaries';
import type { DnsClient } from './dns-client';
import { LossEstimate } from './loss-estimate';
import { Pulse } from './pulse';

const TICK_MS = 100;
const QUIET_MS = 300;
const DOUBTFUL_MS = 1_500;
const OFFLINE_MS = 3_000;
const GIVE_UP_MS = 6_000;
/** One canary serves every failure that is waiting, so a busy crawl needs only two a second. */
const CANARY_SPACING_MS = 500;
const SHORTAGE_MEMORY_MS = 3_000;

/**
 * Tells a site's failure from ours. A failure is the site's only if our network showed signs of life
 * all through it, and a canary sent after it was answered. A busy crawl supplies the signs itself, and
 * a quiet one gets them from canaries. Only the resolver in use is contacted.
 */
export class NetworkWatch {
  readonly loss = new LossEstimate();
  private readonly pulses = { resolver: new Pulse(performance.now()), network: new Pulse(performance.now()) };
  private readonly canaries: Canaries;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private lastFailureAt = -Infinity;
  private lastShortageAt = -Infinity;

  constructor(
    private readonly dns: DnsClient,
    private readonly clock: AwakeClock,
  ) {
    this.canaries = new Canaries(dns, (lost, sentAt) => this.resolverAnswered(lost, sentAt));
    // The first shows how this resolver answers a name that does not exist.
    queueMicrotask(() => this.canaries.send());
  }

  resolverAnswered(lost: number, since?: number): void {
    const now = performance.now();
    this.pulses.resolver.beat(now, since);
    this.pulses.network.beat(now, since);
    this.loss.record(lost);
  }

  siteAnswered(): void {
    this.pulses.network.beat(performance.now());
  }

  ranShort(): void {
    this.lastShortageAt = performance.now();
  }

  /** Whether anything is known to have gone wrong on our side since `time`. */
  brokeSince(time: number, pulse: 'resolver' | 'network' = 'network'): boolean {
    this.clock.now();
    return (
      Math.max(this.clock.lastBreakAt, this.canaries.lastOutageEnd) >= time ||
      this.pulses[pulse].brokeSince(time)
    );
  }

  /** Whether our side worked from `since` until now. It waits for the evidence. */
  async vouchesFor(since: number, pulse: 'resolver' | 'network'): Promise<boolean> {
    const failedAt = (this.lastFailureAt = performance.now());
    while (this.canaries.provenAt < failedAt) {
      if (Math.max(this.quietMs(), performance.now() - failedAt) > GIVE_UP_MS) return false;
      await sleep(TICK_MS / 2);
    }
    return !this.brokeSince(since, pulse);
  }

  /** While this holds, no new domain should start. */
  isDoubtful(): boolean {
    return this.quietMs() > DOUBTFUL_MS;
  }

  hold(): Hold | null {
    const now = performance.now();
    if (now - this.lastShortageAt < SHORTAGE_MEMORY_MS) return 'resources';
    if (Math.min(this.quietMs(), now - this.clock.lastBreakAt) > OFFLINE_MS) return 'offline';
    return this.loss.isStrained() ? 'resolver-strain' : null;
  }

  close(): void {
    clearInterval(this.ticker);
  }

  /** A cache can go on answering some names when all else is gone, so lost canaries count for more. */
  private quietMs(): number {
    return performance.now() - Math.min(this.pulses.resolver.last, this.canaries.unansweredSince ?? Infinity);
  }

  private tick(): void {
    const isDue = performance.now() - this.canaries.lastSentAt >= CANARY_SPACING_MS;
    if (this.isDoubtful()) {
      if (!isDue) return;
      this.dns.readServers();
    } else if (this.quietMs() < QUIET_MS && !(isDue && this.lastFailureAt > this.canaries.provenAt)) return;
    this.canaries.send();
  }
}
