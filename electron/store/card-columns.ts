import { FACTS, type AnyFact, type CardFacts } from '../../shared/cards/cards';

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
