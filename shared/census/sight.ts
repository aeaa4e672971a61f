import { isCard, type Classification } from './outcomes';

/** "No card" and "could not look" are different findings. */
export const SIGHT_LABELS = {
  card: 'Card',
  noCard: 'No card',
  couldNotSee: 'Could not see',
  noSite: 'No site',
  notAsked: 'Not asked',
} as const;

export type SightClass = keyof typeof SIGHT_LABELS;

export function sightOf({ outcome, detail }: Classification): SightClass {
  if (isCard(outcome)) return 'card';
  if (outcome === 'json-not-card' || outcome === 'not-json') return 'noCard';
  if (outcome === 'http-error' && (detail === '404' || detail === '410')) return 'noCard';
  if (outcome === 'network-error' && detail === 'dns') return 'noSite';
  return outcome === 'opted-out' || outcome === 'invalid-domain' ? 'notAsked' : 'couldNotSee';
}

/** Whether "no card" at the old path has outranked a new path that got no answer or was barred. */
export function isHalfSeen(atNewPath: Classification, atOldPath: Classification): boolean {
  const { outcome, detail } = atNewPath;
  const isBarred = outcome === 'robots-disallowed' || detail === 'robots-disallowed';
  return (
    (isBarred || outcome === 'timeout' || outcome === 'network-error') && sightOf(atOldPath) === 'noCard'
  );
}
