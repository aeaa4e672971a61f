import { formatCount, formatRate, formatShare } from '../basics/format';

/** A smaller label would say too much about each of its sites. */
export const SMALLEST_LABEL = 20;
export const MOST_BREAKDOWN_COLUMNS = 5;
/** It is worked out from the names, so every list has it. */
export const TLD_COLUMN = 'tld';

export const BREAKDOWN_RULE = `A label with under ${SMALLEST_LABEL} domains counts as "other", and so does the smallest label if "other" would have under ${SMALLEST_LABEL}.`;

/** A column's labels, as they are settled before a crawl. The largest comes first, and "other" last. */
export interface ColumnLabels {
  column: string;
  labels: { label: string; listed: number }[];
}

/** The checked domains that have one label. */
export interface BreakdownTotal {
  column: string;
  label: string;
  checked: number;
  cards: number;
  noCard: number;
  couldNotSee: number;
  noSite: number;
}

/** As typed: with commas between them. */
export function columnsIn(text: string): string[] {
  return text
    .split(',')
    .map((column) => column.trim())
    .filter(Boolean);
}

export const BREAKDOWN_COLUMNS: [heading: string, cell: (total: BreakdownTotal) => string][] = [
  ['Label', ({ label }) => label],
  ['Checked', ({ checked }) => formatCount(checked)],
  ['Cards', ({ cards }) => formatCount(cards)],
  ['Blocked or unreachable', ({ couldNotSee, checked }) => formatShare(couldNotSee, checked)],
  ['Cards among clear answers', ({ cards, noCard }) => formatRate(cards, cards + noCard)],
];
