import MAIL_PROVIDERS from 'email-providers';
import { registrableDomain } from '../base/public-suffix';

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
