import type { Statement } from 'better-sqlite3';
import { parseJson, objectIn, stringIn, type JsonObject } from '../../shared/basics/json';
import { FACTS, type FoundCard, type StoredCard, type CardFacts } from '../../shared/cards/cards';
import { rangeOf, type Range } from '../../shared/census/ranges';
import { columnValues } from './card-columns';
import type { Database } from './sqlite';
const MAX_NAME_LENGTH = 200;

export const cardNameIn = (json: JsonObject): string | null =>
  stringIn(json.name)?.slice(0, MAX_NAME_LENGTH) ?? null;

/** Each method gives the new card's ID. */
export class CardWriter {
  private readonly insertCard: Statement;
  private readonly insertBody: Statement;

  constructor(db: Database) {
    this.insertCard = db.prepare(`
      INSERT INTO cards (crawl_id, rank_range, rank, domain, name, fetched_at, ${FACTS.map(({ column }) => column).join()})
      VALUES (?, ?, ?, ?, ?, ?, ${FACTS.map(() => '?').join()})`);
    this.insertBody = db.prepare('INSERT INTO card_bodies VALUES (?, ?)');
  }

  addFound(crawlId: number, rank: number, domain: string, { facts, text }: FoundCard): number {
    const name = cardNameIn(objectIn(parseJson(text)));
    return this.add(
      crawlId,
      { ...facts, rank, range: rangeOf(rank), domain, name, fetchedAt: new Date().toISOString() },
      text,
    );
  }

  add(crawlId: number, card: StoredCard, body: string): number {
    const place = [crawlId, card.range, card.rank, card.domain, card.name, card.fetchedAt];
    const id = Number(this.insertCard.run(place, columnValues(card, 'whole')).lastInsertRowid);
    this.insertBody.run(id, body);
    return id;
  }

  /** It only counts, as after a removal. */
  addRemoved(crawlId: number, card: CardFacts & { range: Range }): number {
    const place = [crawlId, card.range, null, null, null, null];
    return Number(this.insertCard.run(place, columnValues(card, 'anonymous')).lastInsertRowid);
  }
}
