import type { CardQuery, CardRow, FacetCounts } from '../../shared/cards';
import { runWorker } from '../threads';

export interface CardAnswers {
  search: { rows: CardRow[]; facets: FacetCounts };
  csv: string;
  json: string;
}

export interface CardJob<Kind extends keyof CardAnswers = keyof CardAnswers> {
  file: string;
  kind: Kind;
  query: CardQuery;
}

/** Facets and exports read every card of a crawl, which would hold up a running one. So they get a thread. */
export function queryCards<Kind extends keyof CardAnswers>(
  file: string,
  kind: Kind,
  query: CardQuery,
): Promise<CardAnswers[Kind]> {
  return runWorker<CardJob<Kind>, CardAnswers[Kind]>('cards-worker.cjs', { file, kind, query });
}
