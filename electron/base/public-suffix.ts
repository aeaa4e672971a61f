import { getDomain, getPublicSuffix, parse } from 'tldts';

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
