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
}

export interface Comparison {
  a: number;
  b: number;
  warnings: string[];
  /** Of every finished crawl, oldest first. */
  adoption: Adoption[];
  totals: { outcome: Outcome; a: number; b: number }[];
  changes: CardChange[];
  unchanged: number;
}

const LABELS: Record<string, string> = { percent: '%', rank_range: 'Ranks' };

export function columnLabel(column: string): string {
  const words = column
    .split('_')
    .map((word) => LABELS[word] ?? word)
    .join(' ');
  return LABELS[column] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** Exactly the query's value, with thousands marked. */
export function formatCell(value: SqlValue): string {
  return typeof value === 'number'
    ? value.toLocaleString('en-US', { maximumFractionDigits: 10 })
    : (value ?? '–');
}
