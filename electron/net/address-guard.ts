import ipaddr from 'ipaddr.js';

export type Family = 4 | 6;

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

export function familyOf(address: string): Family {
  return address.includes(':') ? 6 : 4;
}

/** For an address as a resolver gives it. */
export function isLoopback(address: string): boolean {
  return address.startsWith('127.') || address === '::1';
}

export function isNetwork(text: string): boolean {
  return /^(\d+(\.\d+){3}|.*:.*)\/\d+$/.test(text) && ipaddr.isValidCIDR(text);
}

/** An IPv6 address that stands for an IPv4 one is treated as that address. */
function unwrap(text: string): Address {
  const address = ipaddr.process(text);
  const isNat64 = address instanceof ipaddr.IPv6 && address.match(NAT64);
  return isNat64 ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

export function isPublicAddress(text: string): boolean {
  const address = unwrap(text);
  return address.range() === 'unicast' && (address instanceof ipaddr.IPv4 || address.match(GLOBAL_UNICAST));
}

/** 0.0.0.0 or `::`. */
export function isNullAddress(text: string): boolean {
  return unwrap(text)
    .toByteArray()
    .every((byte) => byte === 0);
}

/** Returns the test that an address must pass to be connected to. */
export function addressGuard(allowNets: readonly string[]): (address: string) => boolean {
  const allowed = allowNets.map((network) => ipaddr.parseCIDR(network));
  return (text) => {
    const address = unwrap(text);
    return (
      allowed.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits)) ||
      isPublicAddress(text)
    );
  };
}
