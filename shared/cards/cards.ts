import type { Range } from '../census/ranges';
import { stagesUpTo, type CardAnalysis, type Standing } from './analysis';
import { FACT_TABLE, type Fact, type ServedCard } from './fact-table';

type FactKey = keyof typeof FACT_TABLE;

export type CardFacts = { [Key in FactKey]: ReturnType<(typeof FACT_TABLE)[Key]['read']> };

export interface StoredCard extends CardFacts {
  domain: string;
  rank: number;
  range: Range;
  name: string | null;
  fetchedAt: string;
}

export type NumberedCard = StoredCard & { id: number };

/** As the command line, the console and the library give it. */
export interface AnalysedCard extends StoredCard, CardAnalysis {
  crawlId: number;
}

/** Its facts are the anonymous ones. Its standing is null if it was removed before that was kept. */
export type RemovedCard = CardFacts & { id: number; range: Range; standing: Standing | null };

/** All that is stored of one crawl's cards. */
export interface CrawlCards {
  /** In rank order. */
  held: NumberedCard[];
  removed: RemovedCard[];
  /** The groups that have lost a card, and perhaps with it a link: a number by the card's ID. */
  keptGroups: Map<number, number>;
  bodyOf: (id: number) => string;
}

/** Its column in the table `cards` is its key, in snake case. */
export type AnyFact = Fact<unknown> & { key: FactKey; column: string };

export const FACTS = Object.entries(FACT_TABLE).map(([key, fact]) => ({
  ...fact,
  key,
  column: key.replace(/[A-Z]/g, '_$&').toLowerCase(),
})) as AnyFact[];

export function readFacts(card: ServedCard): CardFacts {
  return Object.fromEntries(FACTS.map(({ key, read }) => [key, read(card)])) as CardFacts;
}

/** What a value is counted under. */
export function wordsOf({ words }: AnyFact, value: unknown): string[] {
  const plain = value as string | number | boolean | null;
  const found =
    words?.(value) ??
    (plain === null ? [] : [String(typeof plain === 'boolean' ? (plain ? 'yes' : 'no') : plain)]);
  return found.length > 0 ? found : ['none'];
}

/** The rows of an overview. */
export function listFacts(
  card: CardFacts,
  listedAs: AnyFact['listedAs'],
): [string, string | string[] | null][] {
  return FACTS.filter((fact) => fact.listedAs === listedAs).map((fact) => {
    const value = card[fact.key];
    const { label, words, describe = words } = fact;
    return [label, describe?.(value) ?? (value === null ? null : wordsOf(fact, value).join())];
  });
}

export interface Facet {
  name: string;
  label: string;
  /** Its values narrow each other, so a card must have all that are chosen. */
  isNested?: boolean;
  valuesOf: (card: AnalysedCard) => string[];
}

/** Beside the stages, for the cards that get no further than the first. */
export const INVALID = 'invalid';

export const FACETS: Facet[] = [
  { name: 'range', label: 'Rank', valuesOf: ({ range }) => [range] },
  {
    name: 'stage',
    label: 'Validity and duplicates',
    isNested: true,
    valuesOf: ({ stage }) => (stage === 'served' ? [stage, INVALID] : stagesUpTo(stage)),
  },
  { name: 'group', label: 'Duplicate group', valuesOf: ({ group }) => [String(group)] },
  { name: 'endpointClass', label: 'Endpoint', valuesOf: ({ endpointClass }) => [endpointClass] },
  { name: 'error', label: 'Validator errors', valuesOf: ({ errors }) => errors },
  ...FACTS.map((fact): Facet => {
    const { name = fact.key, label = fact.label } = fact.facet ?? {};
    const values = fact.facet?.values ?? ((value: unknown) => wordsOf(fact, value));
    return { name, label, valuesOf: (card) => values(card[fact.key], card) };
  }),
];

export interface CardQuery {
  crawlId: number;
  search?: string;
  /** By the facet's name. A card must have one of the chosen values of every facet. */
  filters?: Partial<Record<string, string[]>>;
  /** The facets of which it must have all the chosen values instead. */
  allOf?: string[];
}

/** `ids` names the very cards that are on the screen, and takes the place of the search and the filters. */
export type CardSelection = CardQuery & { ids?: number[] };

export interface FoundCards {
  rows: CardRow[];
  /** The commonest values, and those that are chosen. */
  facets: Record<string, { value: string; count: number }[]>;
  /** How many more values each facet has. */
  unlisted: Record<string, number>;
}

export type CardRow = Pick<NumberedCard, 'id' | 'domain' | 'rank' | 'name' | 'shape' | 'skills'>;

/** A card as a check found it. */
export interface FoundCard {
  facts: CardFacts;
  text: string;
}
