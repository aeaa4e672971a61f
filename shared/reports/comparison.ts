import type { CardShape, Classification, Outcome } from '../census/outcomes';

export interface FieldChange {
  path: string;
  /** As JSON, shortened around the first difference. Null where the field is absent. */
  before: string | null;
  after: string | null;
}

/** All that the data allows one to say of a card that a crawl lacks. The values are documented codes, and never change. */
export const ABSENCE = {
  checked: 'listed, no card recorded',
  left: 'left the list',
  joined: 'joined the list',
  notSampled: 'not in the sample',
  notReached: 'not reached yet',
  unprocessed: 'unprocessed',
  /** Of an imported crawl, which does not say why. */
  notChecked: 'not checked',
  optedOut: 'opted out',
  unknown: 'cannot tell',
} as const;
export type Absence = (typeof ABSENCE)[keyof typeof ABSENCE];

export interface CardChange {
  domain: string;
  kind: 'new' | 'gone' | 'changed' | 'not-asked';
  shape: CardShape;
  /** The stored cards, by the crawls that have one. */
  cards: { crawlId: number; cardId: number }[];
  /** For a card that only one crawl has: which, and why the other has none. */
  onlyIn: number | null;
  absence: Absence | null;
  /** The first two hundred of `fieldCount`, and none once a comparison has listed five million characters. */
  fields: FieldChange[];
  fieldCount: number;
}

/** How many cards changed a field, and the commonest change among them. */
export interface FieldTally {
  field: string;
  cards: number;
  commonest: Omit<FieldChange, 'path'> & { cards: number };
}

export interface Fate extends Classification {
  count: number;
}

/** A sample's is weighted and has its 95% interval. It has neither while one of its ranges has no checked domain. */
export interface Share {
  share: number | null;
  interval: [low: number, high: number] | null;
}

export interface Adoption extends Share {
  crawlId: number;
  startedAt: string;
  cards: number;
  checked: number;
  isEstimate: boolean;
  /** Set if only the best ranks were crawled, where cards may be more common. */
  top: number | null;
  /** What the share is of. */
  scope: string;
}

/** A share is of the crawl's whole list. */
export interface ComparedTotal {
  outcome: Outcome;
  a: number;
  b: number;
  shareA: Share['share'];
  shareB: Share['share'];
  intervalA: Share['interval'];
  intervalB: Share['interval'];
}

/** Adoption on the domains that both crawls checked. */
export interface SharedAdoption {
  domains: number;
  a: Share & { cards: number };
  b: Share & { cards: number };
  /** From a to b, as a share of those domains, with its 95% interval. */
  change: Share;
  /** False if a crawl cannot say of every domain whether it was checked, or holds cards that were removed. */
  isExact: boolean;
}

export interface CardChanges {
  /** Those whose domain one crawl did not check come last. */
  changes: CardChange[];
  counts: { new: number; gone: number; changed: number; unchanged: number; notAsked: number };
  unchanged: number;
  /** Of the new cards, those that a still earlier crawl in this data folder also held. */
  returned: number;
  /** Of the gone cards, those that were removed on request since, and so are not listed. */
  goneAndRemoved: number;
  /** Of the cards that were not compared, the ones whose domain may have been checked after all. */
  cannotTell: number;
  /** It adds up to the gone cards. Null if the later crawl has no totals for exactly those. */
  whyGone: Fate[] | null;
  /** The same cards, by whether the later crawl could see that they are gone. Null also if it did not record challenges. */
  goneAs: Record<'withdrawn' | 'blocked' | 'noSite', number> | null;
  changedFields: FieldTally[];
  shared: SharedAdoption;
}

export interface Comparison extends CardChanges {
  a: number;
  b: number;
  warnings: string[];
  /** Of every finished crawl, oldest first. */
  adoption: Adoption[];
  /** Of the two crawls, each as a whole. */
  whole: { a: Share; b: Share };
  totals: ComparedTotal[];
  details: (ComparedTotal & Classification)[];
  hasSample: boolean;
  /** Whether both crawls set out to check equally many domains. */
  isSameSize: boolean;
  /** Whether plain counts compare: they do for about equally many checked domains, and never for a sample. */
  areCountsComparable: boolean;
}
