import type { Cdn } from './cdns';
import { isCard, type Classification } from './outcomes';

/** "No card" and "could not look" are different findings. */
export const VISIBILITY_LABELS = {
  card: 'Card',
  noCard: 'No card',
  couldNotSee: 'Blocked or unreachable',
  noSite: 'No DNS address',
  notAsked: 'No request sent',
} as const;

export type Visibility = keyof typeof VISIBILITY_LABELS;

/** What stood between a check and the site. It is only counted. */
export interface Obstacles {
  cdn?: Cdn;
  /** A bot challenge hid whether the domain has a card. */
  isChallenged?: boolean;
  /** Its outcome reads as "no card", but it was challenged or half seen. */
  isInconclusive?: boolean;
}

export function visibilityOf({ outcome, detail, isInconclusive }: Classification & Obstacles): Visibility {
  if (isInconclusive) return 'couldNotSee';
  if (isCard(outcome)) return 'card';
  if (outcome === 'json-not-card' || outcome === 'not-json') return 'noCard';
  if (outcome === 'http-error' && (detail === '404' || detail === '410')) return 'noCard';
  if (outcome === 'network-error' && detail === 'dns') return 'noSite';
  return outcome === 'opted-out' || outcome === 'invalid-domain' ? 'notAsked' : 'couldNotSee';
}

/** Whether "no card" at the old path has outranked a new path that got no answer or was disallowed. */
export function isInconclusive(atNewPath: Classification, atOldPath: Classification): boolean {
  const { outcome, detail } = atNewPath;
  const isDisallowed = outcome === 'robots-disallowed' || detail === 'robots-disallowed';
  return (
    (isDisallowed || outcome === 'timeout' || outcome === 'network-error') &&
    visibilityOf(atOldPath) === 'noCard'
  );
}
