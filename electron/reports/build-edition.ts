import { zipSync } from 'fflate';
import { cardCount, type CrawlSummary } from '../../shared/crawls';
import { Problem } from '../../shared/errors';
import type { Edition, Figure, SqlValue } from '../../shared/reports';
import { toCsv } from '../csv';
import type { CardStore } from '../store/card-store';
import { buildAggregates } from './aggregates';
import { departuresOf } from './departures';
import { editionPage } from './edition-page';
import { queriesFor } from './queries';

export type BuiltEdition = Omit<Edition, 'id' | 'crawlId'> & { zip: Uint8Array };

const CSV_QUERY = `
  SELECT 'coverage', rank_range, key, '', value FROM ranges,
    json_each(json_object('in the list', population, 'listed', listed, 'checked', checked, 'unprocessed', unprocessed))
  UNION ALL SELECT 'outcome', * FROM totals
  UNION ALL SELECT 'card', * FROM card_facts
  UNION ALL SELECT 'count', 'all', name, '', count FROM counts`;

export function buildEdition(crawl: CrawlSummary, store: CardStore): BuiltEdition {
  const cards = store.withRemoved(crawl.id);
  if (cards.length !== cardCount(crawl.totals)) {
    throw new Problem(
      'unavailable',
      `Crawl ${crawl.id} counts ${cardCount(crawl.totals)} cards but holds ${cards.length}, so its figures would not add up. Restore a backup.`,
    );
  }
  const db = buildAggregates(crawl, cards);
  const figures = queriesFor(crawl.list.sample !== null).map((query): Figure => {
    const statement = db.prepare<[], SqlValue[]>(query.sql).raw();
    return { ...query, columns: statement.columns().map(({ name }) => name), rows: statement.all() };
  });
  const content = { figures, warnings: departuresOf(crawl), publishedAt: new Date().toISOString() };
  const zip = zipSync({
    'index.html': Buffer.from(editionPage(crawl, content)),
    'aggregates.csv': Buffer.from(
      toCsv(
        ['table', 'rank_range', 'measure', 'value', 'count'],
        db.prepare<[], SqlValue[]>(CSV_QUERY).raw().all(),
      ),
    ),
    'queries.sql': Buffer.from(
      figures.map(({ id, title, sql }) => `-- ${id}: ${title}\n${sql}\n`).join('\n'),
    ),
    'aggregates.sqlite': db.serialize(),
  });
  db.close();
  return { ...content, zip };
}
