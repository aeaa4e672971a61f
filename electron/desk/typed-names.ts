import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { splitNames } from '../../shared/desk/opt-outs';
import { isPublicName, nameIn, withoutWww } from '../base/names';
import { isTooWide, networksIn } from '../base/networks';
import { undisguised } from './disguises';
import { isMailProvider, isPlatform } from './senders';

export const bareEntry = (entry: string): string =>
  undisguised(/<([^<>]+)>/.exec(entry)?.[1] ?? entry)
    .trim()
    .replace(/^mailto:/i, '');

/** The normalised name in a domain, a URL, an email address or a network, as support staff paste them. */
export function nameInRequest(entry: string): string {
  const bare = bareEntry(entry);
  const [network, another] = networksIn(bare);
  if (network && !another) return network;
  const host = bare.includes('/') ? bare : bare.slice(bare.lastIndexOf('@') + 1).replace(/:\d+$/, '');
  return nameIn(host.replace(/^\*?\./, ''));
}

/** The same, without `www.`, for an action that must not go ahead on a slip. */
export function requireName(entry: string): string {
  const several = severalNames(entry);
  if (several) throw badInput(several);
  const name = nameInRequest(entry);
  if (networksIn(name).length > 0)
    throw badInput(`${quote(entry)} is an IP address or a range. Sites are stored by domain, so give that.`);
  if (!isPublicName(name))
    throw badInput(`${quote(entry)} is not a public domain name, a URL or an email address.`);
  return isPublicName(withoutWww(name)) ? withoutWww(name) : name;
}

/** One entry gives one name, so any other in it would be lost. */
export function severalNames(entry: string): string | null {
  const words = /[\s,;<]/.test(entry) ? splitNames(undisguised(entry)) : [];
  const names = new Set(
    words.map(nameInRequest).filter((name) => isPublicName(name) || networksIn(name).length > 0),
  );
  return names.size > 1 ? `${quote(entry)} has several names. Give each one by itself.` : null;
}

/** Why an entry does not stand for the site whose name it holds, or null. */
export function borrowedName(entry: string): string | null {
  const bare = bareEntry(entry);
  const host = /[@/]/.test(bare) ? nameInRequest(entry) : '';
  const isMailbox = host !== '' && !bare.includes('/') && isMailProvider(host);
  const isPage = host !== '' && /[^/]\/[^/]/.test(bare) && isPlatform(host);
  return isMailbox || isPage
    ? `${quote(bare)} is someone's ${isMailbox ? 'mailbox' : 'page'} at ${withoutWww(host)}, whose owner does not control that site. If you mean the site itself, type its name alone.`
    : null;
}

/** For an action against a site. */
export function requireSite(entry: string): string {
  const problem = borrowedName(entry);
  if (problem) throw badInput(problem);
  return requireName(entry);
}

/** For a case, which can also be about networks. A range of addresses can need several names. */
export function requireSiteOrNetworks(entry: string): string[] {
  const networks = networksIn(bareEntry(entry));
  const problem = networks.map(networkProblem).find(Boolean);
  if (problem) throw badInput(problem);
  return networks.length > 0 ? networks : [requireSite(entry)];
}

export function networkProblem(name: string): string | null {
  return isTooWide(name)
    ? `${name} is wider than any one owner's network. The widest is /8, or /16 for IPv6.`
    : null;
}
