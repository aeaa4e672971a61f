import { objectIn, parseJson, stringIn, type JsonObject } from '../../shared/basics/json';
import { standingIn, type Standing } from '../../shared/cards/analysis';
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

export function anonymousFacts(facts: CardFacts): CardFacts {
  return Object.fromEntries(FACTS.map(({ key, anonymous }) => [key, anonymous(facts[key])])) as CardFacts;
}

const MAX_NAME_LENGTH = 200;

export const cardNameIn = (json: JsonObject): string | null =>
  stringIn(json.name)?.slice(0, MAX_NAME_LENGTH) ?? null;

export function standingColumns(standing?: Standing): object {
  return { groupNumber: standing?.group, standing: standing && standingIn(standing) };
}

export class CardWriter {
  constructor(private readonly db: Database) {}

  /** Gives the new card's ID, as `add` does. */
  addFound(crawlId: number, rank: number, domain: string, { facts, text }: FoundCard): number {
    const name = cardNameIn(objectIn(parseJson(text)));
    const fetchedAt = new Date().toISOString();
    return this.add(crawlId, { ...facts, rank, range: rangeOf(rank), domain, name, fetchedAt }, text);
  }

  add(crawlId: number, card: StoredCard, body: string, standing?: Standing): number {
    const cardId = this.db.insert('cards', { ...card, id: null, crawlId, ...standingColumns(standing) });
    return this.db.insert('card_bodies', { cardId, body });
  }

  /** It only counts, as after a removal. */
  addRemoved(crawlId: number, card: CardFacts & { range: Range }, standing?: Standing): void {
    this.db.insert('cards', {
      ...anonymousFacts(card),
      range: card.range,
      crawlId,
      ...standingColumns(standing),
    });
  }
}
