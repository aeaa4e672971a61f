import { normaliseName } from '../base/names';
import { registrableDomain } from '../base/public-suffix';

export function hostOfAddress(address: string): string {
  return normaliseName(address.slice(address.lastIndexOf('@') + 1));
}

/** The domains that the sender's address does not belong to. An address can be forged, so a match proves little. */
export function strangersTo(sender: string | null, domains: readonly string[]): string[] {
  return sender
    ? domains.filter((domain) => registrableDomain(domain) !== registrableDomain(hostOfAddress(sender)))
    : [];
}
