import { nameIn } from '../census/names';

/** The normalised name in a domain, a URL or an email address, as support staff paste them. */
export function nameInRequest(entry: string): string {
  const bare = (/<([^<>]+)>/.exec(entry)?.[1] ?? entry).trim().replace(/^mailto:/i, '');
  const host = bare.includes('/') ? bare : bare.slice(bare.lastIndexOf('@') + 1).replace(/:\d+$/, '');
  return nameIn(host.replace(/^\*?\./, ''));
}
