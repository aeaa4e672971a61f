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
  /** Its outcome reads as "no card", but it was challenged, or the v1.0 path gave no clear answer. */
  isInconclusive?: boolean;
  /** It has no card, and a card path redirects to another host. */
  leadsOffSite?: boolean;
}

export function visibilityOf({ outcome, detail, isInconclusive }: Classification & Obstacles): Visibility {
  if (isInconclusive) return 'couldNotSee';
  if (isCard(outcome)) return 'card';
  if (outcome === 'json-not-card' || outcome === 'not-json') return 'noCard';
  if (outcome === 'http-error' && (detail === '404' || detail === '410')) return 'noCard';
  if (outcome === 'network-error' && detail === 'dns') return 'noSite';
  return outcome === 'opted-out' || outcome === 'invalid-domain' ? 'notAsked' : 'couldNotSee';
}
