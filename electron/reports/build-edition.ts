import { randomUUID } from 'node:crypto';
import { mapValues } from '../../shared/basics/collections';
import { unavailable } from '../../shared/basics/errors';
import type { Stage } from '../../shared/cards/analysis';
import type { Visibility } from '../../shared/census/visibility';
import { cardCount, type CrawlSummary } from '../../shared/crawls/crawls';
import { loadOf } from '../../shared/crawls/provenance';
import type { Citation, EditionContent, Figure, LabelledCdn, SqlValue } from '../../shared/reports/reports';
import { toCsv } from '../base/csv';
import { CardStore } from '../store/card-store';
import { CrawlTallies } from '../store/crawl-rows';
import type { Database } from '../store/sqlite';
import { buildAggregates } from './aggregates';
import { bibtexOf, referenceTo } from './citation';
import { compareCrawls } from './compare';
import type { Stored } from './coverage';
import { departuresOf } from './departures';
import { changeQueries } from './edition-change';
import { editionPage } from './edition-page';
import { ethicsQueries } from './ethics';
import { chartOf, headlineFigures } from './figure-view';
import { findingsOf, recordsIn } from './findings';
import { crawlQueries } from './queries';

export interface EditionPlan {
  crawl: CrawlSummary;
  earlier: CrawlSummary | null;
  /** Of the data folder. */
  all: CrawlSummary[];
  citation?: Citation;
}

const CDN_QUERY = 'SELECT label, domains, cards, challenged FROM cdns WHERE is_cdn ORDER BY position';
const CSV_QUERY = `
  SELECT 'coverage', rank_range, key, '', value FROM ranges,
    json_each(json_object('in the list', population, 'listed', listed, 'checked', checked, 'unprocessed', unprocessed))
  UNION ALL SELECT 'outcome', * FROM totals
  UNION ALL SELECT 'card', * FROM card_facts
  UNION ALL SELECT 'count', 'all', name, '', count FROM counts
  UNION ALL SELECT 'group', * FROM group_facts
  UNION ALL SELECT 'class', * FROM class_counts
  UNION ALL SELECT 'cdn', 'all', label, key, value
FROM cdns, json_each(json_object('domains', domains, 'cards', cards, 'challenged', challenged, 'blocked or unreachable', could_not_see))
UNION ALL SELECT 'breakdown', 'all', heading || ': ' || label, key, value
FROM breakdown, json_each(json_object('checked', checked, 'cards', cards, 'no card', no_card, 'blocked or unreachable', could_not_see, 'no DNS address', no_site))
UNION ALL SELECT 'group size', 'all', 'cards', size, count FROM group_sizes
  UNION ALL SELECT 'estimate', rank_range, measure, key, value FROM (
    SELECT *, iif(low IS NULL, NULL, (
      SELECT CAST(round(total(1.0 * count * population / checked)) AS INTEGER) FROM ranges JOIN (
        SELECT rank_range, outcome AS name, count FROM totals
        UNION ALL SELECT rank_range, class, count FROM class_counts
        UNION ALL SELECT rank_range, 'cards', count FROM class_counts WHERE class = 'card'
      ) USING (rank_range) WHERE name = measure AND intervals.rank_range IN ('all', ranges.rank_range)
    )) AS estimate FROM intervals
  ), json_each(json_object('estimate', estimate, 'lower bound', low, 'upper bound', high))`;

export async function buildEdition(
  stored: Stored,
  { crawl, earlier, all, citation }: EditionPlan,
): Promise<EditionContent & { zip: Uint8Array }> {
  const cards = new CardStore(stored.db).ofCrawl(crawl.id);
  const count = cards.held.length + cards.removed.length;
  if (count !== cardCount(crawl.totals)) {
    throw unavailable(
      `Crawl ${crawl.id} counts ${cardCount(crawl.totals)} cards but holds ${count}, so its figures would not add up. Restore a backup.`,
    );
  }
  const tallies = new CrawlTallies(stored.db);
  const change = earlier && (await compareCrawls(stored, { a: earlier, b: crawl, all, isPublished: true }));
  const db = buildAggregates(crawl, cards, tallies, change);
  const sections = {
    ...crawlQueries(crawl, tallies.inconclusive(crawl) !== null),
    change: change ? changeQueries(change) : [],
    ethics: ethicsQueries(crawl),
  };
  const parts = mapValues(sections, (queries) =>
    queries.map((query): Figure => {
      const statement = db.prepare<[], SqlValue[]>(query.sql).raw();
      return { ...query, columns: statement.columns().map(({ name }) => name), rows: statement.all() };
    }),
  );
  const figures = Object.values(parts).flat();
  const counts = {
    sight: classCounts<Visibility>(db, 'sight'),
    funnel: classCounts<Stage>(db, 'stage'),
    challenged: crawl.challenged,
    redirectedOffSite: crawl.redirectedOffSite,
    breakdown: crawl.breakdown,
    cdns: tallies.cdns(crawl) && db.prepare<[], LabelledCdn>(CDN_QUERY).all(),
  };
  const unknown = cards.removed.filter(({ standing }) => !standing).length;
  const content = {
    uid: randomUUID(),
    figures,
    findings: findingsOf({ ...counts, crawl, figures, unknown, earlier, change }),
    ...counts,
    protocolVersions: recordsIn(figures, 'protocol-versions').map(({ version, cards }) => ({
      version: String(version),
      count: Number(cards),
    })),
    load: loadOf(crawl),
    vantage: crawl.vantage ?? undefined,
    warnings: departuresOf(crawl),
    publishedAt: new Date().toISOString(),
    since: earlier?.id,
    citation,
  };
  const reference = referenceTo(crawl, content, citation);
  const texts = {
    'index.html': editionPage(crawl, { ...content, parts, reference, change }),
    'aggregates.csv': toCsv(
      ['table', 'rank_range', 'measure', 'value', 'count'],
      db.prepare<[], SqlValue[]>(CSV_QUERY).raw().all(),
    ),
    'queries.sql': figures.map(({ id, title, sql }) => `-- ${id}: ${title}\n${sql}\n`).join('\n'),
    'citation.bib': bibtexOf(reference),
    ...Object.fromEntries(
      headlineFigures(figures).flatMap((figure) => [
        [`chart-${figure.id}.svg`, chartOf(figure).text],
        [`chart-${figure.id}.csv`, toCsv(figure.columns, figure.rows)],
      ]),
    ),
  };
  // Loaded on demand, since a search for cards uses this thread too.
  const { zipOf } = await import('../base/zip');
  const zip = await zipOf({ ...texts, 'aggregates.sqlite': db.serialize() });
  db.close();
  return { ...content, zip };
}

function classCounts<Name extends string>(db: Database, kind: string): Record<Name, number> {
  const sql = `SELECT class, coalesce(sum(count), 0) FROM classes LEFT JOIN class_counts USING (kind, class)
    WHERE kind = ? GROUP BY class ORDER BY position`;
  const counts = db.prepare<[string], [Name, number]>(sql).raw().all(kind);
  return Object.fromEntries(counts) as Record<Name, number>;
}
