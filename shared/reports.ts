import type { CardShape, Outcome } from './outcomes';

export type SqlValue = string | number | null;

export interface SqlResult {
  columns: string[];
  rows: SqlValue[][];
}

/** One table of an edition, with the query that gives it. */
export interface Figure extends SqlResult {
  id: string;
  title: string;
  note: string;
  sql: string;
}

export interface EditionSummary {
  id: number;
  crawlId: number;
  publishedAt: string;
}

export interface Edition extends EditionSummary {
  figures: Figure[];
  /** Where the crawl departs from the method, or its figures need care. */
  warnings: string[];
}

export interface SqlQuery {
  sql: string;
  /** It runs on this edition's aggregates, or else on the store. */
  editionId?: number;
}

export interface SqlAnswer extends SqlResult {
  isTruncated: boolean;
  ms: number;
}

export interface TableSchema {
  name: string;
  columns: { name: string; type: string }[];
}

export interface FieldChange {
  path: string;
  /** As JSON, shortened. Null where the field is absent. */
  before: string | null;
  after: string | null;
}

/** All that the data allows one to say of a card that a crawl lacks. */
export type Absence = 'left the list' | 'joined the list' | 'not in the sample' | 'listed, no card recorded';

export interface CardChange {
  domain: string;
  kind: 'new' | 'gone' | 'changed';
  shape: CardShape;
  /** For a card that is new or gone: how the other crawl stands to its domain. */
  absence: Absence | null;
  fields: FieldChange[];
}

export interface Adoption {
  crawlId: number;
  startedAt: string;
  cards: number;
  checked: number;
  /** Of the whole list: weighted for a sample. */
  share: number;
  isEstimate: boolean;
  /** Set if only the best ranks were crawled, where cards may be more common. */
  top: number | null;
}

export interface Comparison {
  a: number;
  b: number;
  warnings: string[];
  /** Of every finished crawl, oldest first. */
  adoption: Adoption[];
  /** A share is of the crawl's whole list: weighted for a sample. */
  totals: { outcome: Outcome; a: number; b: number; shareA: number; shareB: number }[];
  /** Whether both crawls set out to check equally many domains, so that their counts compare. */
  isSameSize: boolean;
  changes: CardChange[];
  unchanged: number;
}
