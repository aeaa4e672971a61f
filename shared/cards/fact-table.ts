import { sortedUnique } from '../basics/collections';
import { arrayIn, objectIn, stringIn, type JsonObject } from '../basics/json';
import type { CardPath } from '../census/method';
import type { CardShape } from '../census/outcomes';
import { bindingsIn, capabilityFlagsIn, securitySchemesIn } from './declarations';
import { knownBinding, knownCacheControl, knownCapability, knownMediaType, knownScheme } from './vocabulary';

export interface ServedCard {
  json: JsonObject;
  shape: CardShape;
  /** The step's path, before redirects. */
  path: CardPath;
  finalUrl: string;
  status: number;
  header: (name: string) => string[];
}

/** What a facet's or a figure's values may depend on, besides the fact itself. */
export type CardPlace = Pick<ServedCard, 'shape' | 'path'> & { domain: string };

export interface Fact<Value> {
  label: string;
  storedAs?: 'json' | 'flag';
  read: (card: ServedCard) => Value;
  /** What survives a removal, and all that may be published. Only known words do, since a site's own can name it. */
  anonymous: (value: Value) => Value | null;
  /** For a fact that is no plain text, number or flag. */
  words?: (value: Value) => string[];
  /** Where an overview lists it: with what the card declares, or with how it was served. */
  listedAs?: 'declared' | 'served';
  /** How it reads there, if not as its words. */
  describe?: (value: Value) => string;
  /** Whether a comparison reports its changes, besides those of the card's own text. */
  isCompared?: boolean;
  /** Every fact is a facet. By default it has the fact's key and label, and files a card under its words, or "none". */
  facet?: { name?: string; label?: string; values?: (value: Value, card: CardPlace) => string[] };
  /** Its name in an edition's `card_facts`. A fact without one is never published. */
  publishedAs?: string | ((card: Pick<CardPlace, 'shape'>) => string);
  /** The plain count that an edition shows, at this place among the others. */
  figure?: { place: number; id: string; title: string; note: string; heading: string };
}

const fact = <Value>(definition: Fact<Value>): Fact<Value> => definition;
const whole = <Value>(value: Value): Value => value;
const nothing = (): null => null;
const yesOrNo = (isSo: boolean): string[] => [isSo ? 'yes' : 'no'];
const trueFlags = (flags: Record<string, boolean>): string[] =>
  Object.keys(flags).filter((name) => flags[name]);
const SEVERAL = 'A card can have several.';

/** Storage, facets, overviews, CSV, editions, comparison and removal are all driven from here. The order is the CSV's. */
export const FACT_TABLE = {
  shape: fact<CardShape>({
    label: 'Shape',
    read: ({ shape }) => shape,
    anonymous: whole,
    facet: { label: 'Shape (A2A version)' },
  }),
  path: fact<CardPath>({
    label: 'Path',
    read: ({ path }) => path,
    anonymous: whole,
    isCompared: true,
    publishedAs: ({ shape }) => `path of ${shape}`,
  }),
  finalUrl: fact<string>({
    label: 'Served at',
    read: ({ finalUrl }) => finalUrl,
    anonymous: nothing,
    listedAs: 'served',
    isCompared: true,
    facet: {
      name: 'redirected',
      label: 'Redirected',
      values: (url, { domain, path }) => yesOrNo(url !== `https://${domain}${path}`),
    },
  }),
  status: fact<number>({
    label: 'Status',
    read: ({ status }) => status,
    anonymous: whole,
  }),
  skills: fact<number>({
    label: 'Skills',
    read: ({ json }) => arrayIn(json.skills).length,
    anonymous: whole,
    listedAs: 'declared',
    facet: {
      values: (count) => [count < 2 ? String(count) : count <= 5 ? '2–5' : count <= 10 ? '6–10' : 'over 10'],
    },
    publishedAs: 'skills',
  }),
  capabilities: fact<Record<string, boolean>>({
    label: 'Capabilities',
    storedAs: 'json',
    read: ({ json }) => capabilityFlagsIn(json),
    anonymous: (flags) => Object.fromEntries(trueFlags(flags).map((name) => [knownCapability(name), true])),
    words: trueFlags,
    listedAs: 'declared',
    facet: { name: 'capability', values: trueFlags },
    publishedAs: 'capability',
    figure: {
      place: 1,
      id: 'capabilities',
      title: 'Capabilities',
      note: `Flags that are declared true. ${SEVERAL}`,
      heading: 'capability',
    },
  }),
  signed: fact<boolean>({
    label: 'Signed',
    storedAs: 'flag',
    read: ({ json }) => arrayIn(json.signatures).length > 0,
    anonymous: whole,
    listedAs: 'declared',
    describe: (isSigned) => (isSigned ? 'yes (the crawl does not check signatures)' : 'no'),
    publishedAs: 'signed',
    figure: {
      place: 2,
      id: 'signed',
      title: 'Signed cards',
      note: 'Signed means a non-empty signatures array. No signature was verified.',
      heading: 'signed',
    },
  }),
  securitySchemes: fact<string[]>({
    label: 'Security',
    storedAs: 'json',
    read: ({ json }) => securitySchemesIn(json),
    anonymous: (schemes) => sortedUnique(schemes.map(knownScheme)),
    words: whole,
    listedAs: 'declared',
    facet: { name: 'security' },
    publishedAs: 'security',
    figure: { place: 3, id: 'security', title: 'Security schemes', note: SEVERAL, heading: 'scheme' },
  }),
  bindings: fact<string[]>({
    label: 'Bindings',
    storedAs: 'json',
    read: ({ json, shape }) => bindingsIn(json, shape),
    anonymous: (bindings) => sortedUnique(bindings.map(knownBinding)),
    words: whole,
    listedAs: 'declared',
    facet: { name: 'binding' },
    publishedAs: 'binding',
    figure: { place: 4, id: 'bindings', title: 'Protocol bindings', note: SEVERAL, heading: 'binding' },
  }),
  provider: fact<string | null>({
    label: 'Provider',
    read: ({ json }) => stringIn(objectIn(json.provider).organization),
    anonymous: nothing,
    listedAs: 'declared',
  }),
  contentType: fact<string | null>({
    label: 'Content-Type',
    read: ({ header }) => header('content-type')[0] ?? null,
    anonymous: (type) => (type === null ? null : knownMediaType(type)),
    listedAs: 'served',
    isCompared: true,
    publishedAs: 'content-type',
    figure: {
      place: 7,
      id: 'content-type',
      title: 'Media types',
      note: 'The type plays no part in recognising a card.',
      heading: 'media_type',
    },
  }),
  cacheControl: fact<string | null>({
    label: 'Cache-Control',
    read: ({ header }) => header('cache-control').join(', ') || null,
    anonymous: (header) => (header === null ? null : knownCacheControl(header)),
    listedAs: 'served',
    isCompared: true,
    publishedAs: 'cache-control',
    figure: {
      place: 5,
      id: 'cache-control',
      title: 'Caching: Cache-Control',
      note: 'By the first of no-store, no-cache and max-age that the header has.',
      heading: 'directive',
    },
  }),
  // Not compared: servers change it at every deployment.
  etag: fact<string | null>({
    label: 'ETag',
    read: ({ header }) => header('etag')[0] ?? null,
    anonymous: (etag) => (etag === null ? null : 'present'),
    listedAs: 'served',
    facet: { values: (etag) => yesOrNo(etag !== null) },
    publishedAs: 'etag',
    figure: {
      place: 6,
      id: 'etag',
      title: 'Caching: ETag',
      note: 'An ETag lets a client revalidate a card.',
      heading: 'etag',
    },
  }),
};
