import type { CrawlSummary } from '../../shared/crawls/crawls';
import { buildEdition } from '../reports/build-edition';
import { compareCrawls, type CrawlPair } from '../reports/compare';
import { uncheckedPlaces, type Stored } from '../reports/coverage';
import { reconcile } from '../reports/reconcile';
import { trendOf } from '../reports/trend';
import { CrawlStore } from '../store/crawl-store';
import type { DataFolder } from '../store/data-folder';
import { openDatabase, openSnapshot } from '../store/database';
import { placesNaming } from '../store/name-search';
import { healthOf, type Database } from '../store/sqlite';
import { serve } from '../workers/threads';
import { exportCards, findCards, searchCards, storeAnalysis } from './find-cards';

/** Makes a job that takes a data folder, and has its database open while it runs. */
const withDatabase =
  (open: (file: string) => Database) =>
  <Input extends unknown[], Result>(work: (stored: Stored, ...input: Input) => Result) =>
  async ({ database, lists }: DataFolder, ...input: Input): Promise<Awaited<Result>> => {
    const db = open(database);
    try {
      return await work({ db, lists }, ...input);
    } finally {
      db.close();
    }
  };
const [reading, writing] = [withDatabase(openSnapshot), withDatabase(openDatabase)];

/** Each of these reads every card of a crawl, or the whole database. */
const jobs = {
  healthOf,
  placesNaming: reading(({ db }, names: readonly string[]) => placesNaming(db, names)),
  storeAnalysis: writing(storeAnalysis),
  // Loaded on demand, since they bring in the zip and schema libraries.
  exportCrawl: reading(async (stored, crawl: CrawlSummary) => {
    const { writeCrawlFile } = await import('../crawl-files/write-crawl-file');
    return writeCrawlFile(crawl, await uncheckedPlaces(stored, crawl), stored.db, stored.lists);
  }),
  importCrawl: writing(async ({ db, lists }, bytes: Uint8Array) => {
    const { importCrawl } = await import('../crawl-files/import-crawl');
    return importCrawl(bytes, db, lists);
  }),
  findCards: reading(findCards),
  searchCards: reading(searchCards),
  exportCards: reading(exportCards),
  buildEdition: reading(buildEdition),
  trendOf: reading(trendOf),
  reconcile: reading(reconcile),
  compareCrawls: reading((stored, { a, b, all }: CrawlPair) => {
    // A running crawl has moved on since it was summarised.
    const now = (crawl: CrawlSummary): CrawlSummary =>
      new CrawlStore(stored.db).summary(crawl.id, () => crawl.state !== 'paused') ?? crawl;
    return compareCrawls(stored, { a: now(a), b: now(b), all });
  }),
};

export type ReaderJobs = typeof jobs;
serve(jobs);
