import { sum } from '../../shared/basics/collections';
import type { CdnTotal, Cdn } from '../../shared/census/cdns';
import type { Range } from '../../shared/census/ranges';
import type { BreakdownTotal } from '../../shared/crawls/breakdown';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Fate } from '../../shared/reports/comparison';
import type { Database } from './sqlite';

/** An empty name stands for the domains behind no known CDN. */
export type CdnRow = Omit<CdnTotal, 'name'> & { name: Cdn | ''; couldNotSee: number };

export type FateRow = Fate & { inconclusive: number };

/** What a crawl keeps for analysis alone. Each is null where the crawl did not keep it. */
export class CrawlTallies {
  constructor(private readonly db: Database) {}

  inconclusive({ id }: CrawlSummary): Map<Range, number> | null {
    if (!this.db.prepare('SELECT counts_inconclusive FROM crawls WHERE id = ?').pluck().get(id)) return null;
    return new Map(
      this.db
        .prepare<[number], [Range, number]>(
          'SELECT rank_range, count FROM inconclusive_totals WHERE crawl_id = ?',
        )
        .raw()
        .all(id),
    );
  }

  /** Largest first. */
  cdns({ id, checked }: Pick<CrawlSummary, 'id' | 'checked'>): CdnRow[] | null {
    const rows = this.db
      .prepare<[number], CdnRow>(
        'SELECT name, domains, cards, challenged, could_not_see AS couldNotSee FROM cdn_totals WHERE crawl_id = ? ORDER BY domains DESC, cards DESC, challenged DESC, name',
      )
      .all(id);
    return sum(rows, ({ domains }) => domains) === checked ? rows : null;
  }

  /** What it found on the domains that had a card in its baseline, commonest first. `baseline` is that crawl's `uid`. */
  fates({ id }: CrawlSummary): { baseline: string | null; rows: FateRow[] } {
    return {
      baseline: this.db.prepare('SELECT baseline FROM crawls WHERE id = ?').pluck().get(id) as string | null,
      rows: this.db
        .prepare<[number], FateRow>(
          `SELECT outcome, nullif(detail, '') AS detail, count, inconclusive FROM card_fates WHERE crawl_id = ? ORDER BY count DESC, 1, 2`,
        )
        .all(id),
    };
  }

  breakdown(id: number): BreakdownTotal[] | null {
    const rows = this.db
      .prepare<[number], BreakdownTotal>(
        `SELECT heading AS "column", label, checked, cards, no_card AS noCard, could_not_see AS couldNotSee, no_site AS noSite
         FROM breakdown_totals WHERE crawl_id = ? ORDER BY heading, number`,
      )
      .all(id);
    return rows.length > 0 ? rows : null;
  }

  /** Of the whole data folder, for an edition's account of its ethics. */
  supportCounts(): Record<'optOuts' | 'cases' | 'removals', number> {
    const count = (table: string): number =>
      this.db.prepare(`SELECT count(*) FROM ${table}`).pluck().get() as number;
    return { optOuts: count('opt_outs'), cases: count('cases'), removals: count('removals') };
  }

  /** Null if some of them were not recorded, as after a restore. */
  uncheckedPositions({ id, checked, origin }: CrawlSummary): Set<number> | null {
    const claimed = this.db
      .prepare<[number], number>('SELECT sum(claimed) FROM crawl_ranges WHERE crawl_id = ?')
      .pluck()
      .get(id);
    const positions = this.db
      .prepare<[number], number>('SELECT position FROM unchecked_positions WHERE crawl_id = ?')
      .pluck()
      .all(id);
    return origin?.listsAllUnchecked || positions.length + checked === claimed ? new Set(positions) : null;
  }
}
