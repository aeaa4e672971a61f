import type { Range } from './ranges';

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

export interface ListSelection {
  top?: number;
  sample?: SampleDesign;
}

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
  seedsSha256: string;
  top: number | null;
  sample: SampleDesign | null;
}

/** What was read from a list, so that a user can see that it was read rightly. */
export interface ListReading {
  ranges: RangeSize[];
  rows: number;
  repeats: number;
  invalid: number;
  ranked: boolean;
  /** Title and header lines. */
  skipped: { line: number; text: string }[];
  firstEntries: { rank: number; name: string }[];
}

export interface PreparedList {
  provenance: ListProvenance;
  reading: ListReading;
}

export function listLabel({ name, top, sample }: ListProvenance): string {
  return `${name}${top ? `, top ${top.toLocaleString('en-US')}` : ''}${sample ? ', sample' : ''}`;
}

export function describeRanking({ windowStart, windowEnd, sources }: TrancoMetadata): string {
  return `${windowStart ?? '?'} to ${windowEnd ?? '?'}, from ${sources.join(', ') || 'unnamed sources'}`;
}
