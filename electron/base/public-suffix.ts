import { getDomain, getPublicSuffix, parse } from 'tldts';
import type { OptOutScope } from '../../shared/desk/opt-outs';
import { withoutWww } from './names';

/** Under a suffix such as `github.io`, each name is somebody else's site. */
const WITH_PRIVATE_SUFFIXES = { allowPrivateDomains: true };

export function isPublicSuffix(name: string): boolean {
  return getPublicSuffix(name, WITH_PRIVATE_SUFFIXES) === name;
}

/** Whether a name or a URL ends in a real top-level domain. */
export function hasKnownSuffix(name: string): boolean {
  return parse(name).isIcann === true;
}

/** The name under which a Tranco list would hold a host. */
export function registrableDomain(host: string): string {
  return getDomain(host, WITH_PRIVATE_SUFFIXES) ?? host;
}

/** Whoever runs `www.gov.uk` does not speak for every site under `gov.uk`. */
export function scopeFor(name: string, wholeSuffix: boolean): OptOutScope {
  return isPublicSuffix(name) && !wholeSuffix ? 'hosts' : 'subtree';
}

/** The entry that covers a normalised host. `scopeOf` looks up an entry by its name, which has no `www.`. */
export function coveringEntry(
  host: string,
  scopeOf: (name: string) => OptOutScope | undefined,
): string | null {
  const bare = withoutWww(host);
  if (scopeOf(bare)) return bare;
  for (let name = host; ; name = name.slice(name.indexOf('.') + 1)) {
    if (scopeOf(name) === 'subtree') return name;
    if (!name.includes('.')) return null;
  }
}

/** A name and its `www.` form are one site, but www.gov.uk is not gov.uk. */
export function siteOf(name: string): string {
  const bare = withoutWww(name);
  return bare === name || isPublicSuffix(bare) ? name : bare;
}
