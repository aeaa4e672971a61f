import { standingIn, type CardAnalysis, type Standing } from '../../shared/cards/analysis';
import type { AnalysedCard } from '../../shared/cards/cards';
import { cardFromRow, CARD_COLUMNS } from './card-columns';
import type { Database } from './sqlite';

export type NumberedAnalysedCard = AnalysedCard & { id: number };

export interface CrawlAnalysis {
  held: Map<number, CardAnalysis & { searchText: string }>;
  /** Removed cards too. */
  all: ReadonlyMap<number, Standing>;
}

const UNANALYSED = `SELECT crawl_id FROM cards WHERE domain IS NOT NULL AND NOT EXISTS (SELECT 1 FROM card_analyses WHERE card_id = cards.id)`;

/** What was worked out from the cards of each crawl. A card's group depends on all the others, so it is stored for all or none. */
export class AnalysisStore {
  constructor(private readonly db: Database) {}

  /** The crawls that have a card without one. */
  lacking(): number[] {
    return this.db
      .prepare<[], number>(`SELECT id FROM crawls WHERE EXISTS (${UNANALYSED} AND crawl_id = crawls.id)`)
      .pluck()
      .all();
  }

  has(crawlId: number): boolean {
    return this.db.prepare(`${UNANALYSED} AND crawl_id = ?`).get(crawlId) === undefined;
  }

  /** It changes when the crawl gains a card, loses one or is replaced. */
  revision(crawlId: number): string {
    return this.db
      .prepare(
        `SELECT json_array(uid, count(*), total(cards.id), total(iif(domain IS NULL, cards.id, 0)), total(group_number))
         FROM crawls JOIN cards ON crawl_id = crawls.id WHERE crawls.id = ?`,
      )
      .pluck()
      .get(crawlId) as string;
  }

  /** Call it in a transaction. */
  save({ held, all }: CrawlAnalysis): void {
    this.saveStandings(all);
    const insert = this.db.prepare('INSERT OR REPLACE INTO card_analyses VALUES (?, ?, ?, ?, ?)');
    for (const [id, { endpoint, protocolVersion, sha256, searchText }] of held)
      insert.run(id, endpoint, protocolVersion, sha256, searchText);
  }

  saveStandings(standings: ReadonlyMap<number, Standing>): void {
    const update = this.db.prepare('UPDATE cards SET group_number = ?, standing = ? WHERE id = ?');
    for (const [id, standing] of standings)
      update.run(standing.group, JSON.stringify(standingIn(standing)), id);
  }

  /** In rank order. Without `matches`, all of them. */
  find(crawlId: number, matches?: (searchText: string) => boolean): NumberedAnalysedCard[] {
    if (matches) this.db.function('matches', (text) => Number(matches(text as string)));
    return this.db
      .prepare<[number], Record<string, unknown>>(
        `SELECT ${CARD_COLUMNS}, crawl_id AS crawlId, endpoint, protocol_version AS protocolVersion, sha256, standing
         FROM cards JOIN card_analyses ON card_id = id
         WHERE crawl_id = ? ${matches ? 'AND matches(search_text)' : ''} ORDER BY rank`,
      )
      .all(crawlId)
      .map(({ standing: json, ...row }) => {
        const standing = JSON.parse(json as string) as Standing;
        return Object.assign(cardFromRow(row), standing, {
          valid: standing.stage !== 'served',
        }) as NumberedAnalysedCard;
      });
  }
}
