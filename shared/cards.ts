import type { CardPath } from './method';
import type { CardShape } from './outcomes';
import type { Range } from './ranges';

export interface CardFacts {
  shape: CardShape;
  /** The step's path, before redirects. */
  path: CardPath;
  finalUrl: string;
  status: number;
  skills: number;
  capabilities: Record<string, boolean>;
  signed: boolean;
  securitySchemes: string[];
  bindings: string[];
  provider: string | null;
  contentType: string | null;
  cacheControl: string | null;
  etag: string | null;
}

/** The capabilities that a card declares true. */
export function capabilitiesOf({ capabilities }: Pick<CardFacts, 'capabilities'>): string[] {
  return Object.keys(capabilities).filter((name) => capabilities[name]);
}

export interface StoredCard extends CardFacts {
  domain: string;
  rank: number;
  range: Range;
  name: string | null;
  fetchedAt: string;
}

export const FACETS = [
  'shape',
  'range',
  'path',
  'skills',
  'capability',
  'signed',
  'security',
  'binding',
  'provider',
  'redirected',
  'status',
  'contentType',
  'cacheControl',
  'etag',
] as const;

export type Facet = (typeof FACETS)[number];

export interface CardQuery {
  crawlId: number;
  search?: string;
  /** A card must have one of the chosen values of every facet. */
  filters?: Partial<Record<Facet, string[]>>;
}

export interface CardRow extends Pick<
  StoredCard,
  'domain' | 'rank' | 'name' | 'shape' | 'skills' | 'provider'
> {
  id: number;
}

export type FacetCounts = Record<Facet, { value: string; count: number }[]>;
