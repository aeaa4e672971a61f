import { isNetworkName } from '../../shared/desk/opt-outs';
import type { Identity } from '../../shared/settings/settings';
import { withoutWww, normaliseName } from '../base/names';
import { registrableDomain } from '../base/public-suffix';
import { agentOf } from '../identity/agent';

export function hostOfAddress(address: string): string {
  return normaliseName(address.slice(address.lastIndexOf('@') + 1));
}

/** The domains that the sender's address does not belong to. An address can be forged, so a match proves little. */
export function strangersTo(sender: string | null, domains: readonly string[]): string[] {
  return sender
    ? domains.filter(
        (domain) =>
          !isNetworkName(domain) && registrableDomain(domain) !== registrableDomain(hostOfAddress(sender)),
      )
    : [];
}

/** Without `www.`. */
export function ownHostsOf(identity: Identity | null): string[] {
  if (!identity) return [];
  const urls = [identity.policyUrl, identity.signatureAgent, agentOf(identity, {}).origin];
  return urls.map((url) => withoutWww(new URL(url).hostname));
}

/** The contact address, or one at a host of the operator's. */
export function isOwnAddress(address: string, identity: Identity | null): boolean {
  return (
    address.toLowerCase() === identity?.contact?.toLowerCase() ||
    ownHostsOf(identity).includes(hostOfAddress(address))
  );
}
