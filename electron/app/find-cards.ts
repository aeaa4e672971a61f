import type { CardAnalysis } from '../../shared/cards/analysis';
import type { AnalysedCard, CardQuery } from '../../shared/cards/cards';
import { analyseCards } from '../cards/analyse';
import { cardMatcher } from '../cards/search';
import type { CardStore } from '../store/card-store';

/** In rank order. A card's group depends on all the others, whatever is searched for. */
export function findCards(
  store: CardStore,
  { crawlId, search }: CardQuery,
): (AnalysedCard & { id: number })[] {
  const cards = store.ofCrawl(crawlId);
  const { held } = analyseCards(cards);
  const matches = cardMatcher(search ?? '');
  return cards.held
    .filter((card) => !search || matches(card, store.body(card.id)))
    .map((card) => ({ ...card, crawlId, ...(held.get(card.id) as CardAnalysis) }));
}
