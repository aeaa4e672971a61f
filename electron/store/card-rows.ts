import type { Statement } from 'better-sqlite3';
import { objectIn, parseJson, stringIn, type JsonObject } from '../../shared/basics/json';
import {
  FACTS,
  type AnyFact,
  type CardFacts,
  type FoundCard,
  type StoredCard,
} from '../../shared/cards/cards';
import { rangeOf, type Range } from '../../shared/census/ranges';
import type { Database } from './sqlite';

function jsonOf({ column, storedAs }: AnyFact): string {
  if (storedAs === 'flag') return `json(iif(${column}, 'true', 'false'))`;
  return storedAs === 'json' ? `json(${column})` : column;
}

/** A card, as the arguments of `json_object`. Parsing that is several times faster than reading its columns one by one. */
export const CARD_MEMBERS = `'id', id, 'domain', domain, 'rank', rank, 'range', rank_range, 'name', name,
  ${FACTS.map((fact) => `'${fact.key}', ${jsonOf(fact)}`).join()}, 'fetchedAt', fetched_at`;

function storedValue({ storedAs }: AnyFact, value: unknown): unknown {
  if (value === null || !storedAs) return value;
  return storedAs === 'json' ? JSON.stringify(value) : Number(value);
}

/** In the order of `FACTS`. */
export function columnValues(facts: CardFacts, form: 'whole' | 'anonymous'): unknown[] {
  return FACTS.map((fact) =>
    storedValue(fact, form === 'whole' ? facts[fact.key] : fact.anonymous(facts[fact.key])),
  );
}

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
