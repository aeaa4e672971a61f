import type { CardAnalysis } from '../../shared/cards/analysis';
import type { CardQuery, CardSelection, FoundCards, NumberedCard } from '../../shared/cards/cards';
import { analyseCards, standingsOf } from '../cards/analyse';
import { cardAsJson, cardsAsCsv } from '../cards/card-export';
import { countFacets, filterCards } from '../cards/facets';
import { searchTextOf, cardMatcher } from '../cards/search';
import type { Stored } from '../reports/coverage';
import { AnalysisStore, type CardDetails, type NumberedAnalysedCard } from '../store/analysis-store';
import { CardStore } from '../store/card-store';
import { PackedTexts } from '../store/packed-texts';
import { inTransaction } from '../store/sqlite';

/** In rank order. A crawl that is running has no stored analysis yet, so its cards are analysed now. */
export function findCards({ db }: Stored, { crawlId, search }: CardQuery): NumberedAnalysedCard[] {
  const matches = search?.trim() ? cardMatcher(search) : undefined;
  const stored = new AnalysisStore(db);
  if (stored.has(crawlId)) return stored.find(crawlId, matches);
  const cards = new CardStore(db).ofCrawl(crawlId);
  const { held } = analyseCards(cards);
  return cards.held
    .filter((card) => !matches || matches(searchTextOf(card, cards.bodyOf(card.id))))
    .map((card) => ({ ...card, crawlId, ...(held.get(card.id) as CardAnalysis) }));
}

export function searchCards(stored: Stored, query: CardQuery): FoundCards {
  const cards = findCards(stored, query);
  const shown = filterCards(cards, query);
  return {
    rows: shown.map(({ id, domain, rank, name, shape, skills }) => ({
      id,
      domain,
      rank,
      name,
      shape,
      skills,
    })),
    ...countFacets(cards, query),
  };
}

export function exportCards(
  stored: Stored,
  { ids, ...query }: CardSelection,
  format: 'csv' | 'json',
): string {
  const shown = new Set(ids);
  const cards = ids
    ? findCards(stored, { crawlId: query.crawlId }).filter(({ id }) => shown.has(id))
    : filterCards(findCards(stored, query), query);
  if (format === 'csv') return cardsAsCsv(cards);
  const store = new CardStore(stored.db);
  return `[\n${cards.map(({ id, ...card }) => cardAsJson(card, store.body(id))).join(',\n')}\n]\n`;
}

/** The slow part holds no lock. If the crawl changes meanwhile, nothing is stored, and the next reader tries again. */
export function storeAnalysis({ db }: Stored, crawlId: number): void {
  const [store, cards, details] = [new AnalysisStore(db), new CardStore(db), new PackedTexts()];
  const ids: number[] = [];
  function keep(card: NumberedCard, { endpoint, protocolVersion, sha256 }: CardAnalysis, body: string): void {
    ids.push(card.id);
    details.set(
      card.id,
      JSON.stringify({ endpoint, protocolVersion, sha256, searchText: searchTextOf(card, body) }),
    );
  }
  const { revision, standings } = db.transaction(() => ({
    revision: store.revision(crawlId),
    standings: standingsOf({ held: cards.each(crawlId), ...cards.besidesHeld(crawlId) }, keep),
  }))();
  inTransaction(db, () => {
    if (store.revision(crawlId) !== revision) return;
    store.saveStandings(standings);
    for (const id of ids) store.saveDetails(id, JSON.parse(details.get(id)) as CardDetails);
  });
}
