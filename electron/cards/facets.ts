import { FACETS, type AnalysedCard, type CardQuery, type FoundCards } from '../../shared/cards/cards';

type Choice = Pick<CardQuery, 'filters' | 'allOf'>;

const MAX_FACET_VALUES = 50;

function passes(values: readonly string[], name: string, { filters = {}, allOf = [] }: Choice): boolean {
  const chosen = filters[name] ?? [];
  return (
    chosen.length === 0 || chosen[allOf.includes(name) ? 'every' : 'some']((value) => values.includes(value))
  );
}

export function filterCards<Card extends AnalysedCard>(cards: readonly Card[], choice: Choice): Card[] {
  const inUse = FACETS.filter(({ name }) => choice.filters?.[name]?.length);
  return cards.filter((card) => inUse.every(({ name, valuesOf }) => passes(valuesOf(card), name, choice)));
}

/** A count is what choosing the value would add or, where all are required, what it would leave. */
export function countFacets(
  cards: readonly AnalysedCard[],
  { filters = {}, allOf = [] }: Choice,
): Omit<FoundCards, 'rows'> {
  const counted: Omit<FoundCards, 'rows'> = { facets: {}, unlisted: {} };
  const shown = filterCards(cards, { filters, allOf });
  for (const { name, valuesOf } of FACETS) {
    const counts = new Map<string, number>();
    const widens = filters[name]?.length && !allOf.includes(name);
    for (const card of widens ? filterCards(cards, { filters: { ...filters, [name]: [] }, allOf }) : shown)
      for (const value of valuesOf(card)) counts.set(value, (counts.get(value) ?? 0) + 1);
    const listed = [...counts]
      .sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1))
      .filter(([value], place) => place < MAX_FACET_VALUES || filters[name]?.includes(value));
    counted.facets[name] = listed.map(([value, count]) => ({ value, count }));
    counted.unlisted[name] = counts.size - listed.length;
  }
  return counted;
}
