import type { Stage } from '../cards/analysis';
import type { CdnTotal } from '../census/cdns';
import type { Visibility } from '../census/visibility';
import type { BreakdownTotal } from '../crawls/breakdown';
import type { CrawlLoad } from '../crawls/provenance';

export type SqlValue = string | number | null;

export interface SqlResult {
  columns: string[];
  rows: SqlValue[][];
}

export interface Query {
  id: string;
  title: string;
  note: string;
  sql: string;
}

/** One table of an edition, with the query that gives it. */
export type Figure = Query & SqlResult;

/** The operator's own words, which are published as they are. */
export interface Citation {
  title?: string;
  authors?: string[];
  licence?: string;
  url?: string;
}

export interface EditionOptions {
  /** An earlier crawl, whose changes the edition adds. */
  since?: number;
  citation?: Citation;
  /** It takes the place of the one that was declared for the crawl. */
  vantage?: string;
}

export interface EditionSummary {
  /** Its number in this data folder. */
  id: number;
  /** It never changes, and no other edition has it. This is what to cite. */
  uid: string;
  crawlId: number;
  crawlUid: string;
  crawlStartedAt: string;
  publishedAt: string;
}

export type LabelledCdn = Omit<CdnTotal, 'name'> & { label: string };

/** Each figure is null if the crawl did not record it, or the edition was created without it. */
export interface EditionAnalysis extends EditionOptions {
  /** The sentences that it opens with. */
  findings: string[];
  sight: Record<Visibility, number> | null;
  funnel: Record<Stage, number> | null;
  challenged: number | null;
  redirectedOffSite: number | null;
  breakdown: BreakdownTotal[] | null;
  /** Largest first. */
  cdns: LabelledCdn[] | null;
  protocolVersions: { version: string; count: number }[] | null;
  load: CrawlLoad | null;
}

export interface Edition extends EditionSummary, EditionAnalysis {
  figures: Figure[];
  /** Where the crawl departs from the method, or its figures need care. */
  warnings: string[];
}

export type EditionContent = Omit<Edition, 'id' | 'crawlId' | 'crawlUid' | 'crawlStartedAt'>;

export interface SqlQuery {
  sql: string;
  /** It runs on this edition's aggregates, or else on the database. */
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
