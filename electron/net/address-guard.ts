import ipaddr from 'ipaddr.js';
import { plainAddress } from '../base/networks';

export type Family = 4 | 6;

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');

export function familyOf(address: string): Family {
  return address.includes(':') ? 6 : 4;
}

/** For an address as a resolver gives it. */
export function isLoopback(address: string): boolean {
  return address.startsWith('127.') || address === '::1';
}

/** The /16 of an address, or its /32 in IPv6. */
export function networkOf(address: string): string {
  if (familyOf(address) === 4) return address.slice(0, address.indexOf('.', address.indexOf('.') + 1));
  const plain = plainAddress(address);
  return plain.kind() === 'ipv4' ? networkOf(plain.toString()) : plain.toByteArray().slice(0, 4).join();
}

export function isNetwork(text: string): boolean {
  return /^(\d+(\.\d+){3}|.*:.*)\/\d+$/.test(text) && ipaddr.isValidCIDR(text);
}

export function isPublicAddress(text: string): boolean {
  const address = plainAddress(text);
  return address.range() === 'unicast' && (address instanceof ipaddr.IPv4 || address.match(GLOBAL_UNICAST));
}

/** 0.0.0.0 or `::`. */
export function isNullAddress(text: string): boolean {
  return plainAddress(text)
    .toByteArray()
    .every((byte) => byte === 0);
}

/** Returns the test that an address must pass to be connected to. */
export function addressGuard(allowNets: readonly string[]): (address: string) => boolean {
  const allowed = allowNets.map((network) => ipaddr.parseCIDR(network));
  return (text) => {
    const address = plainAddress(text);
    return (
      allowed.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits)) ||
      isPublicAddress(text)
    );
  };
}
