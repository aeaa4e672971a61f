import { FACETS, type AnalysedCard, type CardQuery, type FoundCards } from '../../shared/cards/cards';

type Choice = Pick<CardQuery, 'filters' | 'allOf'>;

type Counted = [value: string, count: number];

const MAX_FACET_VALUES = 50;

export function filterCards<Card extends AnalysedCard>(
  cards: readonly Card[],
  { filters = {}, allOf = [] }: Choice,
): Card[] {
  const inUse = FACETS.filter(({ name }) => filters[name]?.length);
  return cards.filter((card) =>
    inUse.every(({ name, isNested, valuesOf }) => {
      const values = valuesOf(card);
      const chosen = filters[name] ?? [];
      return chosen[isNested || allOf.includes(name) ? 'every' : 'some']((value) => values.includes(value));
    }),
  );
}

/** A count is what choosing the value would add or, where all are required, what it would leave. */
export function countFacets(
  cards: readonly AnalysedCard[],
  { filters = {}, allOf = [] }: Choice,
): Omit<FoundCards, 'rows'> {
  const counted: Omit<FoundCards, 'rows'> = { facets: {}, unlisted: {} };
  const shown = filterCards(cards, { filters, allOf });
  for (const { name, isNested, valuesOf } of FACETS) {
    const counts = new Map<string, number>();
    const widens = filters[name]?.length && !isNested && !allOf.includes(name);
    for (const card of widens ? filterCards(cards, { filters: { ...filters, [name]: [] }, allOf }) : shown)
      for (const value of valuesOf(card)) counts.set(value, (counts.get(value) ?? 0) + 1);
    const listed = commonest(counts);
    for (const value of filters[name] ?? [])
      if (counts.has(value) && !listed.some(([each]) => each === value))
        listed.push([value, counts.get(value) ?? 0]);
    counted.facets[name] = listed.map(([value, count]) => ({ value, count }));
    counted.unlisted[name] = counts.size - listed.length;
  }
  return counted;
}

const comesBefore = ([a, ofA]: Counted, [b, ofB]: Counted): boolean => ofA > ofB || (ofA === ofB && a < b);

/** A facet can have a value for every card, and sorting them all would take most of a search's time. */
function commonest(counts: ReadonlyMap<string, number>): Counted[] {
  const top: Counted[] = [];
  for (const counted of counts) {
    const last = top[MAX_FACET_VALUES - 1];
    if (last && !comesBefore(counted, last)) continue;
    top.splice(top.findLastIndex((each) => comesBefore(each, counted)) + 1, 0, counted);
    top.splice(MAX_FACET_VALUES);
  }
  return top;
}
