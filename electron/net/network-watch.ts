import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Hold } from '../../shared/crawls';
import type { AwakeClock } from './awake-clock';
import { isAnswer, type DnsClient } from './dns-client';
import { LossEstimate } from './loss-estimate';
import { Pulse } from './pulse';

const TICK_MS = 100;
const QUIET_MS = 300;
const DOUBTFUL_MS = 1_500;
const OFFLINE_MS = 3_000;
const CANARY_INTERVAL_OFFLINE_MS = 500;
/** Replies that were already on their way can arrive just after the network has gone. */
const SETTLE_MS = 150;
const GIVE_UP_MS = 6_000;
const SHORTAGE_MEMORY_MS = 3_000;

/** No cache can hold this name, so any answer, "no such name" included, has come from beyond the resolver. */
export function canaryName(): string {
  return `canvass-${randomBytes(10).toString('hex')}.com`;
}

/**
 * Tells a site's failure from ours. A failure is the site's only if our network showed signs of life
 * from before the request until after it. A busy crawl supplies those itself; when it is quiet, the
 * resolver in use is asked for a canary name. Nobody else is contacted.
 */
export class NetworkWatch {
  readonly loss = new LossEstimate();
  private readonly pulses = { resolver: new Pulse(performance.now()), network: new Pulse(performance.now()) };
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private canariesSent = 0;
  private lastCanaryAnswered = 0;
  private lastCanaryAt = -Infinity;
  private lastShortageAt = -Infinity;

  constructor(
    private readonly dns: DnsClient,
    private readonly clock: AwakeClock,
  ) {}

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
    return this.clock.lastBreakAt >= time || this.pulses[pulse].brokeSince(time);
  }

  /** Whether our side worked from `since` until now. It waits for the evidence. */
  async vouchesFor(since: number, pulse: 'resolver' | 'network'): Promise<boolean> {
    const settled = performance.now() + SETTLE_MS;
    while (this.pulses[pulse].last < settled) {
      if (this.brokeSince(since, pulse) || performance.now() - this.pulses[pulse].last > GIVE_UP_MS)
        return false;
      await sleep(TICK_MS / 2);
    }
    return !this.brokeSince(since, pulse);
  }

  /** While this holds, no new domain should start. */
  isDoubtful(): boolean {
    return this.quietMs() > DOUBTFUL_MS;
  }

  hold(): Hold | null {
    if (performance.now() - this.lastShortageAt < SHORTAGE_MEMORY_MS) return 'resources';
    if (performance.now() - Math.max(this.pulses.resolver.last, this.clock.lastBreakAt) > OFFLINE_MS)
      return 'offline';
    return this.loss.isStrained() ? 'resolver-strain' : null;
  }

  close(): void {
    clearInterval(this.ticker);
  }

  private quietMs(): number {
    return performance.now() - this.pulses.resolver.last;
  }

  private tick(): void {
    if (this.quietMs() < QUIET_MS) return;
    const sentAt = performance.now();
    if (this.isDoubtful()) {
      if (sentAt - this.lastCanaryAt < CANARY_INTERVAL_OFFLINE_MS) return;
      this.dns.readServers();
    }
    this.lastCanaryAt = sentAt;
    const number = ++this.canariesSent;
    this.dns.query(canaryName(), 4, number - this.lastCanaryAnswered - 1, (reply) => {
      if (!isAnswer(reply)) return;
      // Canaries that an outage swallowed say nothing about how the resolver does now.
      const skipped =
        sentAt - this.pulses.resolver.last > DOUBTFUL_MS ? 0 : number - this.lastCanaryAnswered - 1;
      this.lastCanaryAnswered = Math.max(this.lastCanaryAnswered, number);
      this.resolverAnswered(Math.max(0, skipped), sentAt);
    });
  }
}
