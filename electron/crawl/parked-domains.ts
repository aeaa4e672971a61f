import { getOrInsert } from '../../shared/basics/collections';
import type { AddressPacer } from '../fetch/address-pacer';
import type { Seed } from '../store/crawl-ledger';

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
  private readonly byAddress = new Map<string, { seeds: Seed[]; onTheirWay: number }>();

  constructor(private readonly pacer: AddressPacer) {}

  get isFull(): boolean {
    return this.count >= MOST_PARKED;
  }

  add(address: string, seed: Seed): void {
    getOrInsert(this.byAddress, address, () => ({ seeds: [], onTheirWay: 0 })).seeds.push(seed);
    this.count++;
  }

  /** Those for which there is room in their address's line. Call `arrived` once one is in line, or never will be. */
  *due(): Generator<{ seed: Seed; arrived: () => void }, undefined> {
    for (const [address, queue] of this.byAddress) {
      while (queue.seeds.length > 0 && this.pacer.roomAt(address) > queue.onTheirWay) {
        queue.onTheirWay++;
        this.count--;
        yield { seed: queue.seeds.shift() as Seed, arrived: () => queue.onTheirWay-- };
      }
      if (queue.seeds.length + queue.onTheirWay === 0) this.byAddress.delete(address);
    }
  }

  /** `growth` is the factor by which the number of domains met so far will still grow. */
  summary(now: number, growth: number): BusyAddresses {
    const summary = { addresses: 0, domains: this.count, seconds: 0 };
    for (const [address, { seeds }] of this.byAddress) {
      const limit = seeds.length > 0 && this.pacer.limitOf(address);
      if (!limit) continue;
      const toCome = (growth - 1) * (seeds.length + limit.domains);
      summary.addresses++;
      summary.seconds = Math.max(
        summary.seconds,
        limit.secondsFor((seeds.length + toCome) * REQUESTS_A_DOMAIN, now),
      );
    }
    return summary;
  }

  clear(): void {
    this.byAddress.clear();
    this.count = 0;
  }
}
