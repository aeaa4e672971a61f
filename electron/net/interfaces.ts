import { networkInterfaces } from 'node:os';
import type { Clock } from '../base/clock';
import { isPublicAddress } from './address-guard';

const FRESH_MS = 1_000;

/** This machine's own addresses. Asking the system is slow on some, so an answer serves for a second. */
export class Interfaces {
  private addresses: string[] = [];
  private routesIpv6 = false;
  private readAt = -Infinity;

  constructor(private readonly clock: Clock) {}

  has(address: string): boolean {
    this.refresh();
    return this.addresses.length === 0 || this.addresses.includes(address);
  }

  /** A link-local or unique local address does not reach the public internet. */
  hasIpv6(): boolean {
    this.refresh();
    return this.routesIpv6;
  }

  private refresh(): void {
    if (this.clock.now() - this.readAt < FRESH_MS) return;
    this.readAt = this.clock.now();
    try {
      this.addresses = Object.values(networkInterfaces()).flatMap(
        (entries) => entries?.map(({ address }) => address) ?? [],
      );
    } catch {
      // The call needs a file descriptor. Without one, the last answer stands.
      return;
    }
    this.routesIpv6 = this.addresses.some((address) => address.includes(':') && isPublicAddress(address));
  }
}
