import type { CrawlSummary } from '../../shared/crawls/crawls';
import { Problem } from '../../shared/basics/errors';
import type { Edition, EditionAnalysis, EditionContent, EditionSummary } from '../../shared/reports/reports';
import type { Database } from './sqlite';

const SUMMARY =
  'id, uid, crawl_id AS crawlId, crawl_uid AS crawlUid, crawl_started_at AS crawlStartedAt, published_at AS publishedAt';

export class EditionStore {
  constructor(private readonly db: Database) {}

  add(
    crawl: CrawlSummary,
    { uid, publishedAt, figures, warnings, ...analysis }: EditionContent,
    zip: Uint8Array,
  ): number {
    const { lastInsertRowid } = this.db
      .prepare('INSERT INTO editions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)')
      .run(
        uid,
        crawl.id,
        crawl.startedAt,
        publishedAt,
        JSON.stringify(figures),
        JSON.stringify(warnings),
        Buffer.from(zip),
        JSON.stringify(analysis),
        crawl.uid,
      );
    return Number(lastInsertRowid);
  }

  /** Newest first. */
  all(): EditionSummary[] {
    return this.db.prepare<[], EditionSummary>(`SELECT ${SUMMARY} FROM editions ORDER BY id DESC`).all();
  }

  latestOf({ uid }: CrawlSummary): number | null {
    return (
      this.db
        .prepare<[string], number | null>('SELECT max(id) FROM editions WHERE crawl_uid = ?')
        .pluck()
        .get(uid) ?? null
    );
  }

  delete(id: number): void {
    this.db.prepare('DELETE FROM editions WHERE id = ?').run(id);
  }

  /** By its number, or by its permanent ID. */
  get(id: number | string): { edition: Edition; zip: Buffer } {
    type Row = EditionSummary & Record<'figures' | 'warnings' | 'analysis', string> & { zip: Buffer };
    const row = this.db
      .prepare<[object], Row>(
        `SELECT ${SUMMARY}, figures, warnings, analysis, files_zip AS zip FROM editions WHERE id = :id OR uid = :id`,
      )
      .get({ id });
    if (!row) throw new Problem('not-found', `There is no edition ${id}.`);
    const { figures, warnings, analysis, zip, ...summary } = row;
    const edition = {
      ...summary,
      figures: JSON.parse(figures) as Edition['figures'],
      warnings: JSON.parse(warnings) as string[],
      ...(JSON.parse(analysis) as EditionAnalysis),
    };
    return { edition, zip };
  }
}
