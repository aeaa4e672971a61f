import type { SiteLoad } from '../../shared/crawls/conditions';

const WINDOW_MS = 1_000;
/** Robots.txt and both card paths. A redirect to `www.` doubles them. */
const STEPS = 3;

/** Counts what one run of a crawl sends to sites, and receives from them. */
export class LoadMeter {
  readonly totals: SiteLoad = { requests: 0, connections: 0, bytes: 0, peakAddressRate: 0 };
  private readonly ended = { domains: 0, requests: 0 };
  /** The requests of the last second, oldest first. */
  private readonly recent: { at: number; address: string }[] = [];
  private readonly recentByAddress = new Map<string, number>();

  /** Of the domains whose checks have ended, and that were sent any. */
  get requestsADomain(): number {
    return this.ended.domains > 0 ? this.ended.requests / this.ended.domains : STEPS;
  }

  domainEnded(requests: number): void {
    this.ended.requests += requests;
    this.ended.domains += Math.sign(requests);
  }

  requested(address: string, now: number): void {
    for (let oldest; (oldest = this.recent[0]) && now - oldest.at >= WINDOW_MS; this.recent.shift())
      this.count(oldest.address, -1);
    this.recent.push({ at: now, address });
    this.totals.requests++;
    this.totals.peakAddressRate = Math.max(this.totals.peakAddressRate, this.count(address, 1));
  }

  private count(address: string, change: 1 | -1): number {
    const count = (this.recentByAddress.get(address) ?? 0) + change;
    if (count === 0) this.recentByAddress.delete(address);
    else this.recentByAddress.set(address, count);
    return count;
  }
}
