import type { CrawlSummary } from '../../shared/crawls/crawls';
import { notFound } from '../../shared/basics/errors';
import type { Edition, EditionAnalysis, EditionContent, EditionSummary } from '../../shared/reports/reports';
import type { Database } from './sqlite';

const SUMMARY = 'id, uid, crawl_id, crawl_uid, crawl_started_at, published_at';

export class EditionStore {
  constructor(private readonly db: Database) {}

  add(crawl: CrawlSummary, content: EditionContent, zip: Uint8Array): number {
    const { uid, publishedAt, figures, warnings, ...analysis } = content;
    const ofCrawl = { crawlId: crawl.id, crawlUid: crawl.uid, crawlStartedAt: crawl.startedAt };
    return this.db.insert('editions', {
      ...ofCrawl,
      uid,
      publishedAt,
      figures,
      warnings,
      analysis,
      filesZip: Buffer.from(zip),
    });
  }

  /** Newest first. */
  all(): EditionSummary[] {
    return this.db.rows(`SELECT ${SUMMARY} FROM editions ORDER BY id DESC`);
  }

  latestOf({ uid }: CrawlSummary): number | null {
    return this.db.value('SELECT max(id) FROM editions WHERE crawl_uid = ?', uid) ?? null;
  }

  delete(id: number): void {
    this.db.run('DELETE FROM editions WHERE id = ?', id);
  }

  /** By its number, or by its permanent ID. */
  get(id: number | string): { edition: Edition; zip: Buffer } {
    const sql = `SELECT ${SUMMARY}, figures, warnings, analysis, files_zip FROM editions WHERE id = :id OR uid = :id`;
    const [row] = this.db.rows<Edition & { analysis: EditionAnalysis; filesZip: Buffer }>(sql, { id });
    if (!row) throw notFound(`There is no edition ${id}.`);
    const { analysis, filesZip, ...edition } = row;
    return { edition: { ...edition, ...analysis }, zip: filesZip };
  }
}
