import { objectIn, parseJson, stringIn } from '../../shared/basics/json';
import { rangeOf } from '../../shared/census/ranges';
import { FACTS, type FoundCard } from '../../shared/cards/cards';
import { columnValues } from './card-columns';
import type { Database } from './sqlite';

export type CardWriter = (crawlId: number, rank: number, domain: string, card: FoundCard) => void;

const MAX_NAME_LENGTH = 200;

export function cardWriter(db: Database): CardWriter {
  const insertCard = db.prepare(`
    INSERT INTO cards (crawl_id, rank_range, rank, domain, name, fetched_at, ${FACTS.map(({ column }) => column).join()})
    VALUES (?, ?, ?, ?, ?, ?, ${FACTS.map(() => '?').join()})`);
  const insertBody = db.prepare('INSERT INTO card_bodies VALUES (?, ?)');

  return (crawlId, rank, domain, { facts, text }) => {
    const card = objectIn(parseJson(text));
    const name = stringIn(card.name)?.slice(0, MAX_NAME_LENGTH) ?? null;
    const place = [crawlId, rangeOf(rank), rank, domain, name, new Date().toISOString()];
    const { lastInsertRowid: id } = insertCard.run(place, columnValues(facts, 'whole'));
    insertBody.run(id, text);
  };
}
