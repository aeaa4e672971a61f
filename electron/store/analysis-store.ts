import type { CardAnalysis, Standing } from '../../shared/cards/analysis';
import type { AnalysedCard } from '../../shared/cards/cards';
import { CARD_MEMBERS, standingColumns } from './card-rows';
import type { Database } from './sqlite';

export type NumberedAnalysedCard = AnalysedCard & { id: number };

export type CardDetails = Pick<CardAnalysis, 'endpoint' | 'protocolVersion' | 'sha256'> & {
  searchText: string;
};

const UNANALYSED = 'FROM cards INDEXED BY unanalysed_cards WHERE sha256 IS NULL AND domain IS NOT NULL';

/** One object with the members of the card and of its standing. Joining the texts takes half the time of `json_patch`. */
const AS_JSON = `rtrim(json_object(${CARD_MEMBERS}, 'crawlId', crawl_id, 'endpoint', endpoint,
  'protocolVersion', protocol_version, 'sha256', sha256), '}') || ',' || substr(standing, 2)`;

/** What was worked out from the cards of each crawl. A card's group depends on all the others, so it is stored for all or none. */
export class AnalysisStore {
  constructor(private readonly db: Database) {}

  /** The crawls that have a card without one. */
  lacking(): number[] {
    return this.db.values(`SELECT DISTINCT crawl_id ${UNANALYSED}`);
  }

  has(crawlId: number): boolean {
    return !this.db.value(`SELECT 1 ${UNANALYSED} AND crawl_id = ?`, crawlId);
  }

  /** It changes when the crawl gains a card, loses one or is replaced. */
  revision(crawlId: number): string {
    const sql = `SELECT json_array(uid, count(*), total(cards.id), total(iif(domain IS NULL, cards.id, 0)), total(group_number))
      FROM crawls JOIN cards ON crawl_id = crawls.id WHERE crawls.id = ?`;
    return this.db.value(sql, crawlId) as string;
  }

  /** Call it for all the cards of a crawl in one transaction. */
  saveDetails(id: number, { searchText, ...columns }: CardDetails): void {
    this.db.update('cards', id, columns);
    this.db.run('INSERT OR REPLACE INTO card_search_texts VALUES (?, ?)', id, searchText);
  }

  saveStandings(standings: ReadonlyMap<number, Standing>): void {
    for (const [id, standing] of standings) this.db.update('cards', id, standingColumns(standing));
  }

  /** In rank order. Without `matches`, all of them. */
  find(crawlId: number, matches?: (searchText: string) => boolean): NumberedAnalysedCard[] {
    if (matches) this.db.function('matches', (text) => Number(matches(text as string)));
    const search = 'AND matches((SELECT text FROM card_search_texts WHERE card_id = id))';
    const sql = `SELECT ${AS_JSON} FROM cards WHERE crawl_id = ? AND domain IS NOT NULL ${matches ? search : ''} ORDER BY rank`;
    return this.db.values<string>(sql, crawlId).map((json) => {
      const card = JSON.parse(json) as NumberedAnalysedCard;
      card.valid = card.stage !== 'served';
      return card;
    });
  }
}
