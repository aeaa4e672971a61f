import type { CardAnalysis } from '../../shared/cards/analysis';
import type { CardQuery } from '../../shared/cards/cards';
import { analyseCards } from '../cards/analyse';
import { searchTextOf, cardMatcher } from '../cards/search';
import { AnalysisStore, type NumberedAnalysedCard } from '../store/analysis-store';
import { CardStore } from '../store/card-store';
import type { Database } from '../store/sqlite';

/** In rank order. A crawl that is running has no stored analysis yet, so its cards are analysed now. */
export function findCards(db: Database, { crawlId, search }: CardQuery): NumberedAnalysedCard[] {
  const matches = search?.trim() ? cardMatcher(search) : undefined;
  const stored = new AnalysisStore(db);
  if (stored.has(crawlId)) return stored.find(crawlId, matches);
  const cards = new CardStore(db).ofCrawl(crawlId);
  const { held } = analyseCards(cards);
  return cards.held
    .filter((card) => !matches || matches(searchTextOf(card, cards.bodyOf(card.id))))
    .map((card) => ({ ...card, crawlId, ...(held.get(card.id) as CardAnalysis) }));
}

/** The slow part holds no lock. If the crawl changes meanwhile, nothing is stored, and the next reader tries again. */
export function storeAnalysis(db: Database, crawlId: number): void {
  const store = new AnalysisStore(db);
  const { revision, analysis } = db.transaction(() => {
    const cards = new CardStore(db).ofCrawl(crawlId);
    const { held, all } = analyseCards(cards);
    const searchable = cards.held.map(
      (card) =>
        [
          card.id,
          { ...(held.get(card.id) as CardAnalysis), searchText: searchTextOf(card, cards.bodyOf(card.id)) },
        ] as const,
    );
    return { revision: store.revision(crawlId), analysis: { held: new Map(searchable), all } };
  })();
  db.transaction(() => store.revision(crawlId) === revision && store.save(analysis)).immediate();
}
