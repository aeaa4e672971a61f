import { sum } from '../../shared/basics/collections';
import type { Cdn, CdnTotal } from '../../shared/census/cdns';
import type { Range } from '../../shared/census/ranges';
import type { BreakdownTotal } from '../../shared/crawls/breakdown';
import type { UnseenCause } from '../../shared/crawls/conditions';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Fate } from '../../shared/reports/comparison';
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

/** An empty name stands for the domains behind no known CDN. */
export type CdnRow = Omit<CdnTotal, 'name'> & { name: Cdn | ''; couldNotSee: number };

export type FateRow = Fate & { inconclusive: number };

/** What a crawl keeps for analysis alone. Each is null where the crawl did not keep it. */
export class CrawlTallies {
  constructor(private readonly db: Database) {}

  inconclusive({ id }: CrawlSummary): Map<Range, number> | null {
    const rows = new CrawlRows(this.db, id);
    if (!rows.crawl()?.countsInconclusive) return null;
    const totals = rows.all<{ range: Range; count: number }>('inconclusive_totals');
    return new Map(totals.map(({ range, count }) => [range, count]));
  }

  /** Largest first. */
  cdns({ id, checked }: Pick<CrawlSummary, 'id' | 'checked'>): CdnRow[] | null {
    const order = 'domains DESC, cards DESC, challenged DESC, name';
    const rows = new CrawlRows(this.db, id).all<CdnRow>('cdn_totals', order);
    return sum(rows, ({ domains }) => domains) === checked ? rows : null;
  }

  /** What it found on the domains that had a card in its baseline, commonest first. `baseline` is that crawl's `uid`. */
  fates({ id }: CrawlSummary): { baseline: string | null; rows: FateRow[] } {
    const rows = new CrawlRows(this.db, id);
    return {
      baseline: rows.crawl()?.baseline ?? null,
      rows: rows.all('card_fates', 'count DESC, outcome, detail'),
    };
  }

  breakdown(id: number): BreakdownTotal[] | null {
    const sql = `SELECT heading AS "column", label, checked, cards, no_card, could_not_see, no_site
      FROM breakdown_totals WHERE crawl_id = ? ORDER BY heading, number`;
    const rows = this.db.rows<BreakdownTotal>(sql, id);
    return rows.length > 0 ? rows : null;
  }

  /** Of the whole data folder, for an edition's account of its ethics. */
  supportCounts(): Record<'optOuts' | 'cases' | 'removals', number> {
    const count = (table: string): number => this.db.value(`SELECT count(*) FROM ${table}`) ?? 0;
    return { optOuts: count('opt_outs'), cases: count('cases'), removals: count('removals') };
  }

  /** Null if some of them were not recorded, as after a restore. */
  uncheckedPositions({ id, checked, origin }: CrawlSummary): Set<number> | null {
    const claimed = this.db.value('SELECT sum(claimed) FROM crawl_ranges WHERE crawl_id = ?', id);
    const positions = this.db.values<number>(
      'SELECT position FROM unchecked_positions WHERE crawl_id = ?',
      id,
    );
    return origin?.listsAllUnchecked || positions.length + checked === claimed ? new Set(positions) : null;
  }
}
