import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

// A network's name is its CIDR form, or the bare address if it has only one.

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Such as 192.0.2.0-99. */
const SHORT_RANGE = /^((?:\d{1,3}\.){3})(\d{1,3})\s*[-–]\s*(\d{1,3})$/;
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** An IPv6 address that stands for an IPv4 one is treated as that address. */
export function plainAddress(text: string): Address {
  const address = ipaddr.process(text);
  const isNat64 = address instanceof ipaddr.IPv6 && address.match(NAT64);
  return isNat64 ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

interface Span {
  first: bigint;
  bits: number;
  prefix: number;
}

function spanOf(text: string): Span | null {
  const [, written = '', length] = /^([^/%]+?)(?: ?\/ ?([\d.]{1,15}))?$/.exec(text) ?? [];
  if (!isIP(written)) return null;
  const writtenBits = prefixOf(written);
  const given =
    length && isIP(length)
      ? ipaddr.IPv4.parse(length).prefixLengthFromSubnetMask()
      : Number(length ?? writtenBits);
  if (given === null || !Number.isInteger(given) || given > writtenBits) return null;
  const bytes = (given >= writtenBits - 32 ? plainAddress(written) : ipaddr.parse(written)).toByteArray();
  const bits = 8 * bytes.length;
  return {
    first: BigInt(`0x${Buffer.from(bytes).toString('hex')}`),
    bits,
    prefix: given - (writtenBits - bits),
  };
}

function nameOf({ first, bits, prefix }: Span): string {
  const hostBits = BigInt(bits - prefix);
  const hex = ((first >> hostBits) << hostBits).toString(16).padStart(bits / 4, '0');
  const address = ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString();
  return prefix === bits ? address : `${address}/${prefix}`;
}

/** The names for an address, a CIDR range, or a range from one address to another. Empty for any other text. */
export function networksIn(text: string): string[] {
  const [from, to, more] = text
    .replace(SHORT_RANGE, '$1$2-$1$3')
    .split(/\s*[-–]\s*/, 3)
    .map(spanOf);
  if (!from || to === null || more !== undefined) return [];
  if (!to) return [nameOf(from)];
  const { bits } = from;
  if ([from.prefix, to.prefix, to.bits].some((each) => each !== bits)) return [];
  const names: string[] = [];
  for (let { first } = from; first <= to.first;) {
    const fits = (size: bigint): boolean => first % size === 0n && first + size - 1n <= to.first;
    let hostBits = 0;
    while (fits(2n << BigInt(hostBits))) hostBits++;
    names.push(nameOf({ first, bits, prefix: bits - hostBits }));
    first += 1n << BigInt(hostBits);
  }
  return names;
}

export const prefixOf = (name: string): number =>
  Number(name.split('/')[1] ?? (name.includes(':') ? 128 : 32));

/** The networks of the given prefix lengths that hold an address or a network. */
export function networksAround(text: string, prefixes: Iterable<number>): string[] {
  const span = spanOf(text);
  return span
    ? [...prefixes].filter((prefix) => prefix <= span.prefix).map((prefix) => nameOf({ ...span, prefix }))
    : [];
}

export function isWithin(inner: string, outer: string): boolean {
  return networksAround(inner, [prefixOf(outer)])[0] === outer;
}

/** No single owner has a wider network, so a wider one is a slip that would silence much of a crawl. */
export const isTooWide = (name: string): boolean => prefixOf(name) < (name.includes(':') ? 16 : 8);
