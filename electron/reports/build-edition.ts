import { randomUUID } from 'node:crypto';
import { Problem } from '../../shared/basics/errors';
import type { Stage } from '../../shared/cards/analysis';
import type { Visibility } from '../../shared/census/visibility';
import { cardCount, type CrawlSummary } from '../../shared/crawls/crawls';
import { loadOf } from '../../shared/crawls/load';
import type { Fate } from '../../shared/reports/comparison';
import { headlineFigures } from './figure-view';
import type { Citation, EditionContent, Figure, SqlValue } from '../../shared/reports/reports';
import { toCsv } from '../base/csv';
import { CardStore } from '../store/card-store';
import { CrawlTallies } from '../store/crawl-tallies';
import type { Database } from '../store/sqlite';
import { buildAggregates } from './aggregates';
import { analysisQueries, breakdownQueries, changeQueries } from './analysis-queries';
import { chartOf } from './chart';
import { bibtexOf, referenceTo } from './citation';
import { compareCrawls } from './compare';
import { departuresOf } from './departures';
import { editionPage } from './edition-page';
import { ethicsQueries } from './ethics';
import { ANONYMOUS } from './field-tallies';
import { recordsIn, describeChange, findingsOf } from './findings';
import { methodQueries } from './queries';
import type { Query } from './sql-parts';

export interface EditionPlan {
  crawl: CrawlSummary;
  earlier: CrawlSummary | null;
  /** Of the data folder. */
  all: CrawlSummary[];
  citation?: Citation;
}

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
  { crawl, earlier, all, citation }: EditionPlan,
  store: Database,
  listFolder: string,
): Promise<EditionContent & { zip: Uint8Array }> {
  const cards = new CardStore(store).ofCrawl(crawl.id);
  const stored = cards.held.length + cards.removed.length;
  if (stored !== cardCount(crawl.totals)) {
    throw new Problem(
      'unavailable',
      `Crawl ${crawl.id} counts ${cardCount(crawl.totals)} cards but holds ${stored}, so its figures would not add up. Restore a backup.`,
    );
  }
  const tallies = new CrawlTallies(store);
  const [inconclusive, cdns] = [tallies.inconclusive(crawl), tallies.cdns(crawl)];
  const change = earlier && (await compareCrawls(earlier, crawl, all, store, listFolder, ANONYMOUS));
  const db = buildAggregates({
    crawl,
    cards,
    inconclusive,
    cdns,
    change,
    support: crawl.origin ? null : tallies.supportCounts(),
  });
  const isSample = crawl.list.sample !== null;
  const recorded = {
    isSample,
    isRanked: crawl.list.isRanked !== false,
    countsInconclusive: inconclusive !== null,
    countsChallenges: cdns !== null,
    countsOffSite: crawl.redirectedOffSite !== null,
    isWhole: crawl.unprocessed === 0,
  };
  const figuresOf = (queries: Query[]): Figure[] =>
    queries.map((query) => {
      const statement = db.prepare<[], SqlValue[]>(query.sql).raw();
      return { ...query, columns: statement.columns().map(({ name }) => name), rows: statement.all() };
    });
  const parts = {
    method: figuresOf(methodQueries(recorded)),
    analysis: figuresOf(analysisQueries(recorded)),
    breakdown: figuresOf(breakdownQueries(crawl)),
    change: figuresOf(
      change ? changeQueries(isSample || earlier.list.sample !== null, change.whyGone !== null) : [],
    ),
    ethics: figuresOf(ethicsQueries(crawl)),
  };
  const figures = Object.values(parts).flat();
  const [sight, funnel] = [classCounts<Visibility>(db, 'sight'), classCounts<Stage>(db, 'stage')];
  const labelledCdns =
    cdns &&
    db
      .prepare<[], NonNullable<EditionContent['cdns']>[number]>(
        'SELECT label, domains, cards, challenged FROM cdns WHERE is_cdn ORDER BY position',
      )
      .all();
  const whyGone = change?.whyGone
    ? db.prepare<[], Fate>('SELECT * FROM why_gone ORDER BY count DESC, outcome, detail').all()
    : null;
  const findings = findingsOf(
    {
      cdns: labelledCdns,
      crawl,
      figures,
      sight,
      funnel,
      unknown: cards.removed.filter(({ standing }) => !standing).length,
    },
    change !== null && describeChange(change, earlier as CrawlSummary, whyGone),
  );

  const publishedAt = new Date().toISOString();
  const content = {
    uid: randomUUID(),
    figures,
    findings,
    sight,
    funnel,
    challenged: crawl.challenged,
    redirectedOffSite: crawl.redirectedOffSite,
    breakdown: crawl.breakdown,
    cdns: labelledCdns,
    protocolVersions: recordsIn(figures, 'protocol-versions').map(({ version, cards }) => ({
      version: String(version),
      count: Number(cards),
    })),
    load: loadOf(crawl),
    vantage: crawl.vantage ?? undefined,
    warnings: departuresOf(crawl),
    publishedAt,
    since: earlier?.id,
    citation,
  };
  const reference = referenceTo(crawl, content, citation);
  const texts = {
    'index.html': editionPage(crawl, {
      ...content,
      parts,
      reference,
      changeWarnings: change?.warnings ?? [],
    }),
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
  return Object.fromEntries(db.prepare<[string], [Name, number]>(sql).raw().all(kind)) as Record<
    Name,
    number
  >;
}
