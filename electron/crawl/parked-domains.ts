import { getOrInsert } from '../../shared/basics/collections';
import type { AddressPacer } from '../fetch/address-pacer';
import type { Target } from '../store/crawl-ledger';

/** Robots.txt and both card paths, as most sites get. */
const REQUESTS_A_DOMAIN = 3;
/** It bounds the memory. Beyond it, no more of the list is read. */
const MOST_PARKED = 250_000;

export interface BusyAddresses {
  addresses: number;
  domains: number;
  /** For the address that will take longest, at its present pace. */
  seconds: number;
}

/** The domains that wait for a busy address. Each is only its line of the list: no claim, lookup or connection. */
export class ParkedDomains {
  count = 0;
  private readonly byAddress = new Map<string, { targets: Target[]; onTheirWay: number }>();

  constructor(private readonly pacer: AddressPacer) {}

  get isFull(): boolean {
    return this.count >= MOST_PARKED;
  }

  add(address: string, target: Target): void {
    getOrInsert(this.byAddress, address, () => ({ targets: [], onTheirWay: 0 })).targets.push(target);
    this.count++;
  }

  /** Those for which there is room in their address's line. Call `arrived` once one is in line, or never will be. */
  *due(): Generator<{ target: Target; arrived: () => void }, undefined> {
    for (const [address, queue] of this.byAddress) {
      while (queue.targets.length > 0 && this.pacer.roomAt(address) > queue.onTheirWay) {
        queue.onTheirWay++;
        this.count--;
        yield { target: queue.targets.shift() as Target, arrived: () => queue.onTheirWay-- };
      }
      if (queue.targets.length + queue.onTheirWay === 0) this.byAddress.delete(address);
    }
  }

  /** `growth` is the factor by which the number of domains met so far will still grow. */
  summary(now: number, growth: number): BusyAddresses {
    const summary = { addresses: 0, domains: this.count, seconds: 0 };
    for (const [address, { targets }] of this.byAddress) {
      const limit = targets.length > 0 && this.pacer.limitOf(address);
      if (!limit) continue;
      const toCome = (growth - 1) * (targets.length + limit.domains);
      summary.addresses++;
      summary.seconds = Math.max(
        summary.seconds,
        limit.secondsFor((targets.length + toCome) * REQUESTS_A_DOMAIN, now),
      );
    }
    return summary;
  }

  clear(): void {
    this.byAddress.clear();
    this.count = 0;
  }
}
