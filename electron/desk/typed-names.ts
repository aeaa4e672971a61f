import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { isPublicName, nameIn, withoutWww } from '../base/names';
import { undisguised } from './disguises';
import { isMailProvider, isPlatform } from './shared-hosts';

const bareEntry = (entry: string): string =>
  undisguised(/<([^<>]+)>/.exec(entry)?.[1] ?? entry)
    .trim()
    .replace(/^mailto:/i, '');

/** The normalised name in a domain, a URL or an email address, as support staff paste them. */
export function nameInRequest(entry: string): string {
  const bare = bareEntry(entry);
  const host = bare.includes('/') ? bare : bare.slice(bare.lastIndexOf('@') + 1).replace(/:\d+$/, '');
  return nameIn(host.replace(/^\*?\./, ''));
}

/** The same, without `www.`, for an action that must not go ahead on a slip. */
export function requireName(entry: string): string {
  const name = nameInRequest(entry);
  if (!isPublicName(name))
    throw new Problem('bad-input', `${quote(entry)} is not a public domain name, a URL or an email address.`);
  return isPublicName(withoutWww(name)) ? withoutWww(name) : name;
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
  if (problem) throw new Problem('bad-input', problem);
  return requireName(entry);
}
