import { getDomain, getPublicSuffix } from 'tldts';

/** Under a suffix such as `github.io`, each name is somebody else's site. */
const WITH_PRIVATE_SUFFIXES = { allowPrivateDomains: true };

export function isPublicSuffix(name: string): boolean {
  return getPublicSuffix(name, WITH_PRIVATE_SUFFIXES) === name;
}

/** The name under which a Tranco list would hold a host. */
export function registrableDomain(host: string): string {
  return getDomain(host, WITH_PRIVATE_SUFFIXES) ?? host;
}
