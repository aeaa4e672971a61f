import { cardAsJson, cardsAsCsv } from '../cards/card-export';
import { serveWorker } from '../threads';
import type { CardAnswers, CardJob } from './card-queries';
import { CardStore } from './card-store';
import { openSqlite } from './sqlite';

function answer(cards: CardStore, { kind, query }: CardJob): CardAnswers[keyof CardAnswers] {
  if (kind === 'search') return { rows: cards.rows(query), facets: cards.facets(query) };
  const found = cards.find(query);
  return kind === 'csv'
    ? cardsAsCsv(found)
    : `[\n${found.map(({ id, ...card }) => cardAsJson(card, cards.body(id))).join(',\n')}\n]\n`;
}

void serveWorker((job: CardJob) => {
  const db = openSqlite(job.file, { readonly: true });
  try {
    return db.transaction(() => answer(new CardStore(db), job))();
  } finally {
    db.close();
  }
});
