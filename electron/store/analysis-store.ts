import { standingIn, type CardAnalysis, type Standing } from '../../shared/cards/analysis';
import type { AnalysedCard } from '../../shared/cards/cards';
import { CARD_MEMBERS } from './card-rows';
import type { Database } from './sqlite';

export type NumberedAnalysedCard = AnalysedCard & { id: number };

export interface CrawlAnalysis {
  held: ReadonlyMap<number, CardAnalysis>;
  searchTexts: ReadonlyMap<number, string>;
  /** Removed cards too. */
  all: ReadonlyMap<number, Standing>;
}

const UNANALYSED = 'FROM cards INDEXED BY unanalysed_cards WHERE sha256 IS NULL AND domain IS NOT NULL';

/** One object with the members of the card and of its standing. Joining the texts takes half the time of `json_patch`. */
const AS_JSON = `rtrim(json_object(${CARD_MEMBERS}, 'crawlId', crawl_id, 'endpoint', endpoint,
  'protocolVersion', protocol_version, 'sha256', sha256), '}') || ',' || substr(standing, 2)`;

/** What was worked out from the cards of each crawl. A card's group depends on all the others, so it is stored for all or none. */
export class AnalysisStore {
  constructor(private readonly db: Database) {}

  /** The crawls that have a card without one. */
  lacking(): number[] {
    return this.db.prepare<[], number>(`SELECT DISTINCT crawl_id ${UNANALYSED}`).pluck().all();
  }

  has(crawlId: number): boolean {
    return this.db.prepare(`SELECT 1 ${UNANALYSED} AND crawl_id = ?`).get(crawlId) === undefined;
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
  save({ held, searchTexts, all }: CrawlAnalysis): void {
    this.saveStandings(all);
    const update = this.db.prepare(
      'UPDATE cards SET endpoint = ?, protocol_version = ?, sha256 = ? WHERE id = ?',
    );
    const insert = this.db.prepare('INSERT OR REPLACE INTO card_search_texts VALUES (?, ?)');
    for (const [id, card] of held) update.run(card.endpoint, card.protocolVersion, card.sha256, id);
    for (const [id, text] of searchTexts) insert.run(id, text);
  }

  saveStandings(standings: ReadonlyMap<number, Standing>): void {
    const update = this.db.prepare('UPDATE cards SET group_number = ?, standing = ? WHERE id = ?');
    for (const [id, standing] of standings)
      update.run(standing.group, JSON.stringify(standingIn(standing)), id);
  }

  /** In rank order. Without `matches`, all of them. */
  find(crawlId: number, matches?: (searchText: string) => boolean): NumberedAnalysedCard[] {
    if (matches) this.db.function('matches', (text) => Number(matches(text as string)));
    const search = 'AND matches((SELECT text FROM card_search_texts WHERE card_id = id))';
    return this.db
      .prepare<[number], string>(
        `SELECT ${AS_JSON} FROM cards WHERE crawl_id = ? AND domain IS NOT NULL ${matches ? search : ''} ORDER BY rank`,
      )
      .pluck()
      .all(crawlId)
      .map((json) => {
        const card = JSON.parse(json) as NumberedAnalysedCard;
        card.valid = card.stage !== 'served';
        return card;
      });
  }
}
