import type { CardQuery, CardSelection, FoundCards } from '../../shared/cards/cards';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { cardAsJson, cardsAsCsv } from '../cards/card-export';
import { countFacets, filterCards } from '../cards/facets';
import { buildEdition, type EditionPlan } from '../reports/build-edition';
import { compareCrawls } from '../reports/compare';
import { CardStore } from '../store/card-store';
import { CrawlStore } from '../store/crawl-store';
import type { DataFolder } from '../store/data-folder';
import { openDatabase, openSnapshot } from '../store/database';
import { placesNaming } from '../store/name-search';
import { healthOf, type Database } from '../store/sqlite';
import { serve } from '../workers/threads';
import { findCards, storeAnalysis } from './find-cards';
import { uncheckedPlaces } from '../reports/coverage';
import { reconcile } from '../reports/reconcile';
import { trendFiles, trendOf } from '../reports/trend';

const withDatabase =
  (open: (file: string) => Database) =>
  async <Result>(folder: DataFolder, work: (db: Database) => Result): Promise<Awaited<Result>> => {
    const db = open(folder.database);
    try {
      return await work(db);
    } finally {
      db.close();
    }
  };
const [withStore, withWritableStore] = [withDatabase(openSnapshot), withDatabase(openDatabase)];

/** Each of these reads every card of a crawl, or the whole database. */
const jobs = {
  healthOf,
  placesNaming: (folder: DataFolder, names: readonly string[]) =>
    withStore(folder, (db) => placesNaming(db, names)),
  storeAnalysis: (folder: DataFolder, crawlId: number) =>
    withWritableStore(folder, (db) => storeAnalysis(db, crawlId)),
  // Loaded on demand, since they bring in the zip and schema libraries.
  exportCrawl: (folder: DataFolder, crawl: CrawlSummary) =>
    withStore(folder, async (db) =>
      (await import('../crawl-files/write-crawl-file')).writeCrawlFile(
        crawl,
        await uncheckedPlaces(db, crawl, folder.lists),
        db,
        folder.lists,
      ),
    ),
  importCrawl: async (folder: DataFolder, bytes: Uint8Array) => {
    const { importCrawl } = await import('../crawl-files/import-crawl');
    return withWritableStore(folder, (db) => importCrawl(bytes, db, folder.lists));
  },
  findCards: (folder: DataFolder, query: CardQuery) => withStore(folder, (db) => findCards(db, query)),
  searchCards: (folder: DataFolder, query: CardQuery) =>
    withStore(folder, (db): FoundCards => {
      const cards = findCards(db, query);
      const rows = filterCards(cards, query).map(({ id, domain, rank, name, shape, skills, provider }) => ({
        id,
        domain,
        rank,
        name,
        shape,
        skills,
        provider,
      }));
      return { rows, ...countFacets(cards, query) };
    }),
  exportCards: (folder: DataFolder, { ids, ...query }: CardSelection, format: 'csv' | 'json') =>
    withStore(folder, (db) => {
      const store = new CardStore(db);
      const shown = new Set(ids);
      const cards = ids
        ? findCards(db, { crawlId: query.crawlId }).filter(({ id }) => shown.has(id))
        : filterCards(findCards(db, query), query);
      if (format === 'csv') return cardsAsCsv(cards);
      return `[\n${cards.map(({ id, ...card }) => cardAsJson(card, store.body(id))).join(',\n')}\n]\n`;
    }),
  buildEdition: (folder: DataFolder, plan: EditionPlan) =>
    withStore(folder, (db) => buildEdition(plan, db, folder.lists)),
  trendOf: (folder: DataFolder, crawls: CrawlSummary[]) =>
    withStore(folder, async (db) => {
      const points = await trendOf(crawls, db, folder.lists);
      return { points, files: trendFiles(points) };
    }),
  reconcile: (folder: DataFolder, crawl: CrawlSummary, file: Uint8Array) =>
    withStore(folder, (db) => reconcile(crawl, file, db, folder.lists)),
  compareCrawls: (folder: DataFolder, pair: readonly [CrawlSummary, CrawlSummary], all: CrawlSummary[]) =>
    withStore(folder, (db) => {
      // A running crawl has moved on since it was summarised.
      const now = (crawl: CrawlSummary): CrawlSummary =>
        new CrawlStore(db).summary(crawl.id, () => crawl.state !== 'paused') ?? crawl;
      return compareCrawls(now(pair[0]), now(pair[1]), all, db, folder.lists);
    }),
};

export type ReaderJobs = typeof jobs;
serve(jobs);
