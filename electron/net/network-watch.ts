import type { HoldState } from '../../shared/crawls/crawls';
import type { Cancel, Clock } from '../base/clock';
import type { AwakeClock } from './awake-clock';
import { Canaries } from './canaries';
import type { DnsClient } from './dns/dns-client';
import { LossEstimate } from './loss-estimate';
import { Pulse } from './pulse';

/** The resolver's silence moves the watch down this table, and any answer moves it back to the top. */
const STATES = [
  // The work itself supplies the signs of life.
  { name: 'live', afterMs: -Infinity, canaries: 'for-inquiries', isDoubtful: false },
  { name: 'quiet', afterMs: 300, canaries: 'each-tick', isDoubtful: false },
  // No new domain starts.
  { name: 'doubtful', afterMs: 1_500, canaries: 'spaced', isDoubtful: true },
  // The crawl says that it is held.
  { name: 'offline', afterMs: 3_000, canaries: 'spaced', isDoubtful: true },
  // Failures no longer wait for a canary.
  { name: 'lost', afterMs: 6_000, canaries: 'spaced', isDoubtful: true },
] as const;

type State = (typeof STATES)[number];
type Side = 'resolver' | 'network';

const TICK_MS = 100;
/** One canary serves every failure that is waiting, so a busy crawl needs only two a second. */
const CANARY_SPACING_MS = 500;
const SHORTAGE_MEMORY_MS = 3_000;
const STRAINED_LOSS_RATE = 0.1;

const stateAfter = (silenceMs: number): State =>
  STATES.findLast(({ afterMs }) => silenceMs > afterMs) ?? STATES[0];

/**
 * Vouches for the resolver and this machine: they worked during a failure if they showed signs of life
 * all through it, and a canary sent after it was answered. Only the resolver in use is contacted.
 */
export class NetworkWatch {
  readonly loss: LossEstimate;
  lastShortageAt = -Infinity;
  private readonly pulses: Record<Side, Pulse>;
  private readonly canaries: Canaries;
  private readonly stopTicking: Cancel;
  private readonly inquiries = new Set<{ failedAt: number; end: (isProven: boolean) => void }>();

  constructor(
    private readonly dns: Pick<DnsClient, 'query' | 'readServers' | 'describeSilence'>,
    private readonly clock: Clock,
    private readonly awake: Pick<AwakeClock, 'lastBreakAt'>,
  ) {
    this.loss = new LossEstimate(clock, STRAINED_LOSS_RATE);
    this.pulses = { resolver: new Pulse(clock.now()), network: new Pulse(clock.now()) };
    this.canaries = new Canaries(dns, clock, (lost, sentAt) => {
      this.resolverAnswered(lost, sentAt);
      this.endInquiries();
    });
    this.stopTicking = clock.every(TICK_MS, () => this.tick());
    // The first shows how this resolver answers a name that does not exist.
    queueMicrotask(() => this.canaries.send());
  }

  get state(): State {
    return stateAfter(this.silenceMs());
  }

  get resolverRewrites(): boolean {
    return this.canaries.forged.size > 0;
  }

  resolverAnswered(lost: number, since?: number): void {
    this.pulses.resolver.beat(this.clock.now(), since);
    this.pulses.network.beat(this.clock.now(), since);
    this.loss.record(lost);
  }

  siteAnswered(): void {
    this.pulses.network.beat(this.clock.now());
  }

  ranShort(): void {
    this.lastShortageAt = this.clock.now();
  }

  /** Whether anything is known to have gone wrong on our side since `time`. */
  brokeSince(time: number, side: Side = 'network'): boolean {
    return (
      Math.max(this.awake.lastBreakAt, this.canaries.lastOutageEnd) >= time ||
      this.pulses[side].brokeSince(time)
    );
  }

  /** Whether our side worked from `since` until now. It waits for the evidence. */
  async vouchesFor(since: number, side: Side): Promise<boolean> {
    const isProven = await new Promise<boolean>((end) =>
      this.inquiries.add({ failedAt: this.clock.now(), end }),
    );
    return isProven && !this.brokeSince(since, side);
  }

  /** Whether the resolver gives this address for names that do not exist. */
  isForged(address: string): boolean {
    return this.canaries.forged.has(address);
  }

  hold(): HoldState | null {
    const now = this.clock.now();
    if (now - this.lastShortageAt < SHORTAGE_MEMORY_MS) return { hold: 'resources', cause: null };
    // The silence of a sleep is not the resolver's.
    const { name } = stateAfter(Math.min(this.silenceMs(), now - this.awake.lastBreakAt));
    if (name === 'offline' || name === 'lost') return { hold: 'offline', cause: this.dns.describeSilence() };
    return this.loss.isStrained() ? { hold: 'resolver-strain', cause: null } : null;
  }

  close(): void {
    this.stopTicking();
    for (const { end } of this.inquiries) end(false);
  }

  /** A cache can go on answering some names when all else is gone, so lost canaries count for more. */
  private silenceMs(): number {
    return this.clock.now() - Math.min(this.pulses.resolver.last, this.canaries.unansweredSince ?? Infinity);
  }

  private tick(): void {
    this.endInquiries();
    const { canaries, isDoubtful } = this.state;
    const isDue = this.clock.now() - this.canaries.lastSentAt >= CANARY_SPACING_MS;
    const isWanted = { 'for-inquiries': isDue && this.inquiries.size > 0, 'each-tick': true, spaced: isDue };
    if (!isWanted[canaries]) return;
    // The system may have moved to another network, with other resolvers.
    if (isDoubtful) this.dns.readServers();
    this.canaries.send();
  }

  private endInquiries(): void {
    for (const inquiry of this.inquiries) {
      const isProven = this.canaries.provenAt >= inquiry.failedAt;
      const waitedMs = Math.max(this.silenceMs(), this.clock.now() - inquiry.failedAt);
      if (!isProven && stateAfter(waitedMs).name !== 'lost') continue;
      this.inquiries.delete(inquiry);
      inquiry.end(isProven);
    }
  }
}
