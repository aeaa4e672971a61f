import type { OptOutScope } from '../../shared/desk/opt-outs';
import { withoutWww } from './names';
import { isPublicSuffix } from './public-suffix';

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
