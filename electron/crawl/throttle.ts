import type { Hold } from '../../shared/crawls/crawls';
import type { Network } from '../net/network';
import type { Slots } from '../net/slots';

/** Enough domains in DNS or in line that a freed slot is taken at once. */
const MOST_STARTING = 64;
const FEWEST_DOMAINS = 8;
const FEWEST_REQUESTS = 3;
const ADJUST_MS = 1_000;

/** A limit that is halved when it causes trouble, and raised gently after. */
export class AdaptiveLimit {
  /** Why it was last cut, until it is well above where that trouble began. */
  reason: Hold | null = null;
  private size: number;
  private peak = 0;
  private troubleAt = Infinity;
  private steadySince = -Infinity;
  private changedAt = -Infinity;

  constructor(
    private readonly slots: Slots,
    private readonly fewest: number,
  ) {
    this.size = slots.most;
  }

  /** `troubleSince` is asked only about the time since the last cut took effect. */
  adjust(now: number, troubleSince: (time: number) => Hold | null): void {
    const { inUse, most } = this.slots;
    if (inUse > this.size) return void (this.steadySince = now);
    this.peak = Math.max(this.peak, inUse);
    const trouble = troubleSince(this.steadySince);
    if (trouble) {
      this.reason = trouble;
      this.troubleAt = this.peak;
      this.peak = 0;
      this.steadySince = now;
      this.resize(Math.max(this.fewest, this.troubleAt >> 1), now);
    } else if (now - this.changedAt >= ADJUST_MS) {
      this.resize(Math.min(most, this.size + Math.max(2, Math.round(this.size * 0.03))), now);
      if (this.size >= Math.min(most, 1.5 * this.troubleAt)) this.reason = null;
    }
  }

  lift(): void {
    this.slots.resize(this.slots.most);
  }

  private resize(size: number, now: number): void {
    this.changedAt = now;
    this.slots.resize((this.size = size));
  }
}

/** How much a crawl does at once, fitted to what the resolver, the link, the router and this machine can bear. */
export class Throttle {
  /** Domains that have not had a slot yet. */
  starting = MOST_STARTING;
  private startingAdjustedAt = -Infinity;
  private readonly requests: AdaptiveLimit;
  private readonly openSites: AdaptiveLimit;

  constructor(private readonly network: Network) {
    this.requests = new AdaptiveLimit(network.slots, FEWEST_REQUESTS);
    this.openSites = new AdaptiveLimit(network.openSites, FEWEST_DOMAINS);
  }

  get reason(): Hold | null {
    return this.requests.reason ?? this.openSites.reason;
  }

  adjust(now: number): void {
    const { judge, watch, awake } = this.network;
    this.requests.adjust(now, (since) =>
      awake.isBehind(since) ? 'cpu' : judge.isCongested(since) ? 'slow-link' : null,
    );
    this.openSites.adjust(now, (since) =>
      watch.lastShortageAt > since ? 'resources' : judge.isCrowded(since) ? 'lost-connections' : null,
    );
    if (now - this.startingAdjustedAt < ADJUST_MS) return;
    // Each look-up takes a socket too.
    const isStrained = watch.loss.isStrained() || watch.lastShortageAt > this.startingAdjustedAt;
    this.startingAdjustedAt = now;
    this.starting = isStrained
      ? Math.max(FEWEST_DOMAINS, this.starting >> 1)
      : Math.min(MOST_STARTING, this.starting + 4);
  }

  /** Probes share the slots, and outlive the crawl. */
  lift(): void {
    this.requests.lift();
    this.openSites.lift();
  }
}
