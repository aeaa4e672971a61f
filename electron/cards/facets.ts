import { FACETS, type AnalysedCard, type CardQuery, type FoundCards } from '../../shared/cards/cards';

type Choice = Pick<CardQuery, 'filters' | 'allOf'>;

const MAX_FACET_VALUES = 50;

export function filterCards<Card extends AnalysedCard>(
  cards: readonly Card[],
  { filters = {}, allOf = [] }: Choice,
): Card[] {
  const inUse = FACETS.filter(({ name }) => filters[name]?.length);
  return cards.filter((card) =>
    inUse.every(({ name, valuesOf }) => {
      const values = valuesOf(card);
      return filters[name]?.[allOf.includes(name) ? 'every' : 'some']((value) => values.includes(value));
    }),
  );
}

/** A count is what choosing the value would add or, where all are required, what it would leave. */
export function countFacets(
  cards: readonly AnalysedCard[],
  { filters = {}, allOf = [] }: Choice,
): Omit<FoundCards, 'rows'> {
  const counted: Omit<FoundCards, 'rows'> = { facets: {}, unlisted: {} };
  for (const { name, valuesOf } of FACETS) {
    const counts = new Map<string, number>();
    const others = allOf.includes(name) ? filters : { ...filters, [name]: [] };
    for (const value of filterCards(cards, { filters: others, allOf }).flatMap(valuesOf))
      counts.set(value, (counts.get(value) ?? 0) + 1);
    const listed = [...counts]
      .sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1))
      .filter(([value], place) => place < MAX_FACET_VALUES || filters[name]?.includes(value));
    counted.facets[name] = listed.map(([value, count]) => ({ value, count }));
    counted.unlisted[name] = counts.size - listed.length;
  }
  return counted;
}
