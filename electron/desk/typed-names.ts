import { Problem } from '../../shared/errors';
import { quote } from '../../shared/format';
import { isPublicName, nameIn, withoutWww } from '../census/names';

/** The normalised name in a domain, a URL or an email address, as support staff paste them. */
export function nameInRequest(entry: string): string {
  const bare = (/<([^<>]+)>/.exec(entry)?.[1] ?? entry).trim().replace(/^mailto:/i, '');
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
