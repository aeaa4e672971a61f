import { arrayIn, objectIn, parseJson, stringIn, type JsonObject } from '../../shared/json';
import { rangeOf } from '../../shared/ranges';
import type { FoundCard } from '../census/classify';
import type { Database } from './sqlite';

export type CardWriter = (crawlId: number, rank: number, domain: string, card: FoundCard) => void;

const MAX_NAME_LENGTH = 200;

export function cardWriter(db: Database): CardWriter {
  const insertCard = db.prepare(`
    INSERT INTO cards (crawl_id, rank_range, rank, domain, name, shape, path, final_url, status, skills, capabilities,
      signed, security_schemes, bindings, provider, content_type, cache_control, etag, fetched_at)
    VALUES (:crawlId, :range, :rank, :domain, :name, :shape, :path, :finalUrl, :status, :skills, :capabilities,
      :signed, :securitySchemes, :bindings, :provider, :contentType, :cacheControl, :etag, :fetchedAt)`);
  const insertBody = db.prepare('INSERT INTO card_bodies VALUES (?, ?)');
  const insertWords = db.prepare('INSERT INTO card_search (rowid, words) VALUES (?, ?)');

  return (crawlId, rank, domain, { facts, text }) => {
    const card = objectIn(parseJson(text));
    const { lastInsertRowid: id } = insertCard.run({
      ...facts,
      crawlId,
      range: rangeOf(rank),
      rank,
      domain,
      name: stringIn(card.name)?.slice(0, MAX_NAME_LENGTH) ?? null,
      capabilities: JSON.stringify(facts.capabilities),
      signed: Number(facts.signed),
      securitySchemes: JSON.stringify(facts.securitySchemes),
      bindings: JSON.stringify(facts.bindings),
      fetchedAt: new Date().toISOString(),
    });
    insertBody.run(id, text);
    insertWords.run(
      id,
      [domain, facts.provider, ...proseOf(card)].filter((words) => typeof words === 'string').join('\n'),
    );
  };
}

function proseOf(card: JsonObject): unknown[] {
  const skills = arrayIn(card.skills).map(objectIn);
  return [
    card.name,
    card.description,
    ...skills.map((skill) => [skill.id, skill.name, skill.description, skill.tags, skill.examples]),
  ].flat(2);
}
