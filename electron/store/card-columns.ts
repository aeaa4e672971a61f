import { FACTS, type AnyFact, type CardFacts, type NumberedCard } from '../../shared/cards/cards';

export const CARD_COLUMNS = `id, domain, rank, rank_range AS range, name,
  ${FACTS.map(({ key, column }) => `${column} AS ${key}`).join()}, fetched_at AS fetchedAt`;

export function cardFromRow(row: Record<string, unknown>): NumberedCard {
  for (const { key, storedAs } of FACTS) {
    if (storedAs === 'json') row[key] = JSON.parse(row[key] as string);
    if (storedAs === 'flag') row[key] = row[key] === 1;
  }
  return row as unknown as NumberedCard;
}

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
