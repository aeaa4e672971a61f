import type { CrawlSummary } from '../../shared/crawls';
import { CardStore } from '../store/card-store';
import type { DataFolder } from '../store/data-folder';
import { openSqlite } from '../store/sqlite';
import { serveWorker } from '../threads';
import { buildEdition } from './build-edition';
import { compareCrawls } from './compare';

export type ReportJob = { folder: DataFolder } & (
  | { task: 'edition'; crawl: CrawlSummary }
  | { task: 'compare'; a: CrawlSummary; b: CrawlSummary; all: CrawlSummary[] }
);

/** Both read every card of a crawl, which would hold up a running one. */
void serveWorker(async (job: ReportJob) => {
  const db = openSqlite(job.folder.database, { readonly: true });
  try {
    const cards = new CardStore(db);
    return job.task === 'edition'
      ? buildEdition(job.crawl, cards)
      : await compareCrawls(job.a, job.b, job.all, cards, job.folder.lists);
  } finally {
    db.close();
  }
});
