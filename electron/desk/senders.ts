import MAIL_PROVIDERS from 'email-providers';
import { isNetworkName } from '../../shared/desk/opt-outs';
import type { Identity } from '../../shared/settings/settings';
import { withoutWww, normaliseName } from '../base/names';
import { registrableDomain } from '../base/public-suffix';
import { agentOf } from '../identity/agent';

/** Those that the package lacks, and help desks, which send a customer's mail from their own domain. */
const MORE_PROVIDERS =
  `posteo.de posteo.net tuta.com tuta.io tutanota.com tutanota.de xs4all.nl ziggo.nl kpnmail.nl duck.com
  zendesk.com freshdesk.com freshservice.com helpscoutapp.com atlassian.net intercom-mail.com zohodesk.com
  service-now.com`.split(/\s+/);
const PLATFORMS =
  `linkedin.com x.com twitter.com facebook.com instagram.com threads.net youtube.com youtu.be tiktok.com
  pinterest.com xing.com github.com gitlab.com medium.com reddit.com bsky.app mastodon.social t.me wa.me discord.gg
  calendly.com aka.ms goo.gl bit.ly t.co linktr.ee etsy.com ebay.com patreon.com vimeo.com soundcloud.com
  flickr.com behance.net huggingface.co google.com`.split(/\s+/);

const providers = new Set([...MAIL_PROVIDERS, ...MORE_PROVIDERS]);

/** Whoever has a mailbox there does not speak for the site. */
export const isMailProvider = (host: string): boolean =>
  providers.has(host) || providers.has(registrableDomain(host));

/** Nor does whoever has a page there. */
export const isPlatform = (host: string): boolean => PLATFORMS.includes(registrableDomain(host));

export function hostOfAddress(address: string): string {
  return normaliseName(address.slice(address.lastIndexOf('@') + 1));
}

/** The domains that the sender's address does not belong to. An address can be forged, so a match proves little. */
export function strangersTo(sender: string | null, domains: readonly string[]): string[] {
  if (!sender) return [];
  const own = registrableDomain(hostOfAddress(sender));
  return domains.filter((domain) => !isNetworkName(domain) && registrableDomain(domain) !== own);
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
