import type { Range } from '../../shared/census/ranges';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Fate } from '../../shared/reports/comparison';
import type { Database } from './sqlite';

/** What a crawl keeps for analysis alone. Each is null where the crawl did not keep it. */
export class CrawlTallies {
  constructor(private readonly db: Database) {}

  halfSeen({ id }: CrawlSummary): Map<Range, number> | null {
    if (!this.db.prepare('SELECT counts_half_seen FROM crawls WHERE id = ?').pluck().get(id)) return null;
    return new Map(
      this.db
        .prepare<[number], [Range, number]>(
          'SELECT rank_range, count FROM half_seen_totals WHERE crawl_id = ?',
        )
        .raw()
        .all(id),
    );
  }

  /** What `later` found on the domains that had a card in `earlier`, commonest first. */
  fates(earlier: CrawlSummary, later: CrawlSummary): Fate[] | null {
    if (this.db.prepare('SELECT baseline FROM crawls WHERE id = ?').pluck().get(later.id) !== earlier.uid)
      return null;
    return this.db
      .prepare<[number], Fate>(
        `SELECT outcome, nullif(detail, '') AS detail, count FROM card_fates WHERE crawl_id = ? ORDER BY count DESC, 1, 2`,
      )
      .all(later.id);
  }

  /** Null if some of them were not recorded, as after a restore. */
  uncheckedPositions({ id, checked }: CrawlSummary): Set<number> | null {
    const claimed = this.db
      .prepare<[number], number>('SELECT sum(claimed) FROM crawl_ranges WHERE crawl_id = ?')
      .pluck()
      .get(id);
    const positions = this.db
      .prepare<[number], number>('SELECT position FROM unchecked_positions WHERE crawl_id = ?')
      .pluck()
      .all(id);
    return positions.length + checked === claimed ? new Set(positions) : null;
  }
}
