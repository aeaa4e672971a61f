import { sum } from '../../shared/basics/collections';
import type { CdnTotal, Cdn } from '../../shared/census/cdns';
import type { Range } from '../../shared/census/ranges';
import type { BreakdownTotal } from '../../shared/crawls/breakdown';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Fate } from '../../shared/reports/comparison';
import { CrawlRows } from './crawl-rows';
import type { Database } from './sqlite';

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
