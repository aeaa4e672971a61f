import { formatCount, plural, quote } from '../basics/format';
import type { Range } from '../census/ranges';
import type { ColumnLabels } from './breakdown';

export const MAX_LIST_ROWS = 5_000_000;
export const MAX_LIST_BYTES = 200 * 1024 * 1024;
export const MAX_SEED = 2 ** 32 - 1;

export interface TrancoMetadata {
  id: string;
  createdOn: string | null;
  windowStart: string | null;
  windowEnd: string | null;
  sources: string[];
  combination: string | null;
  payLevelDomains: boolean;
}

export interface SampleDesign {
  perRange: number;
  seed: number;
}

/** Which of a list's names to check, as a user says it. */
export interface ListChoice {
  /** Only so many of the best-ranked names. */
  top?: number;
  /** A random sample of so many names from each rank range. */
  sample?: number;
  /** Of the sample. Without one, it is drawn at random. */
  seed?: number;
  /** Columns of the list, or `tld`, for each of whose labels the crawl keeps totals. */
  breakdown?: string[];
}

export type ListSelection = Pick<ListChoice, 'top' | 'breakdown'> & { sample?: SampleDesign };

export interface RangeSize {
  range: Range;
  /** Distinct names in the range. */
  population: number;
  /** Those to be checked: all of them, or the sample. */
  listed: number;
}

/** Where a crawl's names came from. */
export interface ListProvenance {
  name: string;
  tranco: TrancoMetadata | null;
  /** Of the file as it was given or downloaded. */
  sha256: string;
  /** Of the distinct names in rank order, kept as `lists/<hash>.csv`. */
  populationSha256: string;
  /** Of the names to be checked, kept likewise. It differs from the last only for a sample. */
  selectedSha256: string;
  top: number | null;
  sample: SampleDesign | null;
  /** Set for a sample that is checked in random order. */
  isShuffled?: boolean;
  /** False if a rank is only a place in the file's order. Absent if that was not recorded. */
  isRanked?: boolean;
}

const SKIP_REASONS = {
  header: 'is a title or a header',
  total: 'is a total',
  hidden: 'is hidden in the workbook',
  'no-name': 'has no domain name',
  'no-rank': 'has no rank',
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;

/** What was read from a list, so that a user can check that it was read correctly. */
export interface ListReading {
  ranges: RangeSize[];
  rows: number;
  repeats: number;
  invalid: number;
  ranked: boolean;
  /** Which columns were read, if there is a header. */
  headings: { names: string; ranks: string | null; unread: string[]; isReversed?: true } | null;
  /** The first lines that were not read as a domain, and how many there are. */
  skipped: { line: number; text: string; reason: SkipReason }[];
  skippedCount: number;
  firstEntries: { rank: number; name: string }[];
  breakdown: ColumnLabels[];
}

export interface PreparedList {
  provenance: ListProvenance;
  reading: ListReading;
  /** For each column of the breakdown, the number of each listed name's label. */
  labelNumbers?: Uint16Array[];
}

export function listLabel({ name, top, sample, isRanked }: ListProvenance): string {
  return `${name}${top ? `, ${isRanked === false ? 'first' : 'top'} ${top.toLocaleString('en-US')}` : ''}${sample ? ', sample' : ''}`;
}

export function describeSample({ sample, isRanked }: ListProvenance): string | null {
  const part =
    isRanked === false ? 'part of the file (its first 1,000 names, the next 9,000 and so on)' : 'rank range';
  return (
    sample &&
    `Up to ${formatCount(sample.perRange)} domains from each ${part}, with random seed ${sample.seed}`
  );
}

export function describeRanking({ windowStart, windowEnd, sources }: TrancoMetadata): string {
  return `${windowStart ?? '?'} to ${windowEnd ?? '?'}, from ${sources.join(', ') || 'unnamed sources'}`;
}

/** What a user should check about how a list was read. */
export function describeReading(reading: ListReading): string[] {
  const { ranked, repeats, breakdown } = reading;
  return [
    !ranked && 'The list has no ranks, so it is crawled in its order, and results are not reported by rank.',
    repeats > 0 && `${plural(repeats, 'duplicate was', 'duplicates were')} dropped.`,
    ...describeSkipped(reading),
    describeColumns(reading),
    ...breakdown.map(describeLabels),
  ].filter((sentence) => typeof sentence === 'string');
}

export function describeSkipped({ skipped, skippedCount }: ListReading): string[] {
  const more = skippedCount - skipped.length;
  return [
    ...skipped.map(
      ({ line, text, reason }) => `Line ${line} ${SKIP_REASONS[reason]}, and was skipped: ${quote(text)}`,
    ),
    ...(more > 0 ? [`${plural(more, 'more line was', 'more lines were')} skipped.`] : []),
  ];
}

function describeColumns({ headings }: ListReading): string | null {
  if (!headings) return null;
  const { names, ranks, unread, isReversed } = headings;
  return [
    `Names are read from ${quote(names)}${ranks ? `, and ranks from ${quote(ranks)}` : ''}.`,
    isReversed && 'They are reversed in the file, so com.example is read as example.com.',
    unread.length > 0 &&
      `Not read: ${unread.slice(0, 6).map(quote).join(', ')}${unread.length > 6 ? ' and more' : ''}.`,
    unread.length > 0 && ranks === null && 'If one of those holds ranks, call it "rank".',
  ]
    .filter(Boolean)
    .join(' ');
}

function describeLabels({ column, labels }: ColumnLabels): string {
  const shown = labels.slice(0, 6).map(({ label, listed }) => `${label} (${formatCount(listed)})`);
  return `Totals are kept by ${quote(column)}: ${shown.join(', ')}${labels.length > 6 ? ` and ${plural(labels.length - 6, 'more label')}` : ''}.`;
}
