import type { Range } from '../../shared/census/ranges';
import type { UnseenCause } from '../../shared/crawls/conditions';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { columnsOf, type Database } from './sqlite';

/** The members of a summary that come from other tables. */
type Tallied =
  'listed' | 'checked' | 'unprocessed' | 'totals' | 'unseen' | 'challenged' | 'cdns' | 'breakdown';

/** A row of `crawls`. */
export interface StoredCrawl extends Omit<CrawlSummary, Tallied | 'ranges' | 'runs' | 'interruptions'> {
  updatedAt: string;
  nextPosition: number;
  countsInconclusive: boolean;
  /** The `uid` of the crawl whose cards it follows. */
  baseline: string | null;
}

/** One crawl's rows in each table. */
export class CrawlRows {
  constructor(
    private readonly db: Database,
    private readonly crawlId: number,
  ) {}

  crawl(): StoredCrawl | undefined {
    return this.db.rows<StoredCrawl>('SELECT * FROM crawls WHERE id = ?', this.crawlId)[0];
  }

  all<Row>(table: string, order?: string): Row[] {
    const columns = columnsOf(this.db, table).filter((column) => column !== 'crawl_id' && column !== 'id');
    const sql = `SELECT ${columns.join()} FROM ${table} WHERE crawl_id = ?`;
    return this.db.rows(order ? `${sql} ORDER BY ${order}` : sql, this.crawlId);
  }

  add(table: string, records: readonly object[]): void {
    for (const record of records) this.db.insert(table, { ...record, crawlId: this.crawlId });
  }

  addUnprocessed(range: Range, cause: UnseenCause, count: number): void {
    this.run(
      'UPDATE crawl_ranges SET unprocessed = unprocessed + ? WHERE crawl_id = :crawlId AND rank_range = ?',
      count,
      range,
    );
    this.count('unseen_totals', [range, cause], count);
  }

  /** For a table that has only its key and a count. */
  count(table: string, key: readonly string[], amount = 1): void {
    const row = `:crawlId, ${'?, '.repeat(key.length)}?`;
    this.run(
      `INSERT INTO ${table} VALUES (${row}) ON CONFLICT DO UPDATE SET count = count + excluded.count`,
      ...key,
      amount,
    );
  }

  /** `values` fill each `?`, and `:crawlId` is this crawl. */
  run(sql: string, ...values: unknown[]): void {
    this.db.run(sql, ...values, { crawlId: this.crawlId });
  }
}
