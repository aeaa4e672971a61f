import type { Hold } from '../../shared/crawls/holds';
import type { Fetching } from '../fetch/fetching';
import type { Slots } from '../fetch/slots';
import { isLosingConnections, slowSince } from '../health/diagnose';
import { THROTTLE } from '../health/tuning';
import { cpus } from 'node:os';
import { sum } from '../../shared/basics/collections';

/** A limit that is halved when it causes trouble, and raised gently after. */
class AdaptiveLimit {
  /** Why it was last cut, until it is well above where that trouble began. */
  reason: Hold | null = null;
  private peak = 0;
  private troubleAt = Infinity;
  private steadySince = -Infinity;
  private changedAt = -Infinity;

  constructor(
    private readonly slots: Slots,
    private readonly fewest: number,
  ) {}

  /** `troubleSince` is asked only about the time since the last cut took effect. */
  adjust(now: number, troubleSince: (time: number) => Hold | null): void {
    const { inUse, size, most } = this.slots;
    if (inUse > size) return void (this.steadySince = now);
    this.peak = Math.max(this.peak, inUse);
    const trouble = troubleSince(this.steadySince);
    if (trouble) {
      this.reason = trouble;
      this.troubleAt = this.peak;
      this.peak = 0;
      this.steadySince = now;
      this.resize(Math.max(this.fewest, this.troubleAt >> 1), now);
    } else if (now - this.changedAt >= THROTTLE.adjustMs) {
      const { by, share } = THROTTLE.rise;
      this.resize(Math.min(most, size + Math.max(by, Math.round(size * share))), now);
      if (this.slots.size >= Math.min(most, THROTTLE.recoveredAt * this.troubleAt)) this.reason = null;
    }
  }

  private resize(size: number, now: number): void {
    this.changedAt = now;
    this.slots.resize(size);
  }
}

/** How much a crawl does at once, fitted to what the resolver, the connection, the router and this machine can bear. */
export class Throttle {
  /** Domains that have not had a slot yet. */
  starting = THROTTLE.mostStarting;
  private startingAdjustedAt = -Infinity;
  private readonly requests: AdaptiveLimit;
  private readonly openSites: AdaptiveLimit;
  private isCpuBusy = false;

  constructor(
    private readonly parts: Fetching,
    /** The share of this machine's CPU time that was used since the last call. */
    private readonly cpuLoad: () => number,
  ) {
    this.requests = new AdaptiveLimit(parts.limits.slots, THROTTLE.fewestRequests);
    this.openSites = new AdaptiveLimit(parts.openSites, THROTTLE.fewestDomains);
  }

  get reason(): Hold | null {
    return this.requests.reason ?? this.openSites.reason;
  }

  adjust(now: number): void {
    const { health, transport } = this.parts;
    const { log } = health;
    this.requests.adjust(now, (since) => {
      if (transport.awake.isBehind(since)) return 'cpu';
      // Handshakes are also slow when they wait for the CPU.
      return slowSince(log, since) === null ? null : this.isCpuBusy ? 'cpu' : 'slow-link';
    });
    this.openSites.adjust(now, (since) => {
      if (log.ranShortAt > since) return 'resources';
      return log.losingAt > since && isLosingConnections(log, since, now) ? 'lost-connections' : null;
    });
    if (now - this.startingAdjustedAt < THROTTLE.adjustMs) return;
    this.isCpuBusy = this.cpuLoad() > THROTTLE.busyCpuLoad;
    // Each lookup takes a socket too, and after a surge the crawl resumes at half its rate.
    const isStrained =
      health.isResolverStrained || Math.max(log.ranShortAt, log.resumedAt) > this.startingAdjustedAt;
    this.startingAdjustedAt = now;
    this.starting = isStrained
      ? Math.max(THROTTLE.fewestDomains, this.starting >> 1)
      : Math.min(THROTTLE.mostStarting, this.starting + THROTTLE.startingRise);
  }
}

/** Returns a function that gives the share of all cores' time that was used since it was last called. */
export function cpuLoadMeter(): () => number {
  let last = { idle: 0, all: 0 };
  return () => {
    const times = cpus().map((cpu) => cpu.times);
    const idle = sum(times, (each) => each.idle);
    const all = idle + sum(times, ({ user, nice, sys, irq }) => user + nice + sys + irq);
    const load = all > last.all ? 1 - (idle - last.idle) / (all - last.all) : 0;
    last = { idle, all };
    return load;
  };
}
