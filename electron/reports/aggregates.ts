import { countOf, type CrawlSummary } from '../../shared/crawls';
import { OUTCOMES, isCard, type Outcome } from '../../shared/outcomes';
import { RANGES, RANGE_LABELS, type Range } from '../../shared/ranges';
import { inKnownWords, knownMediaType } from '../cards/vocabulary';
import type { CardStore } from '../store/card-store';
import { openSqlite, type Database } from '../store/sqlite';
import { estimateTotal } from './estimates';

type Card = ReturnType<CardStore['withRemoved']>[number];

const SCHEMA = `
CREATE TABLE ranges (rank_range TEXT PRIMARY KEY, position INTEGER, label TEXT, population INTEGER, listed INTEGER, checked INTEGER, unprocessed INTEGER);
CREATE TABLE outcomes (outcome TEXT PRIMARY KEY, position INTEGER, is_card INTEGER);
CREATE TABLE totals (rank_range TEXT, outcome TEXT, detail TEXT, count INTEGER, PRIMARY KEY (rank_range, outcome, detail)) WITHOUT ROWID;
CREATE TABLE card_facts (rank_range TEXT, fact TEXT, value TEXT, count INTEGER, PRIMARY KEY (rank_range, fact, value)) WITHOUT ROWID;
CREATE TABLE counts (name TEXT PRIMARY KEY, count INTEGER);
CREATE TABLE intervals (rank_range TEXT, measure TEXT, low INTEGER, high INTEGER, PRIMARY KEY (rank_range, measure));`;

/** What one card adds to the counts. A removed card adds the same as before. */
function factsOf(card: Card): [fact: string, value: string][] {
  const { capabilities, securitySchemes, bindings, contentType, cacheControl, etag } = inKnownWords(card);
  const each = (fact: string, values: string[]): [string, string][] =>
    (values.length > 0 ? values : ['none']).map((value) => [fact, value]);
  return [
    [`path of ${card.shape}`, card.path],
    ['skills', String(card.skills)],
    ['signed', card.signed ? 'yes' : 'no'],
    ...each('capability', Object.keys(capabilities)),
    ...each('security', securitySchemes),
    ...each('binding', bindings),
    ['content-type', contentType ?? 'none'],
    ['cache-control', cacheControl ?? 'none'],
    ['etag', etag ?? 'none'],
  ];
}

/** An in-memory database of counts. It holds no row for a domain, and no string that a site chose. */
export function buildAggregates(crawl: CrawlSummary, cards: readonly Card[]): Database {
  const db = openSqlite(':memory:').exec(SCHEMA);
  const insert = (table: string, ...values: unknown[]): unknown =>
    db.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?').join()})`).run(values);
  const adder = (table: string): ((...values: unknown[]) => unknown) => {
    const statement = db.prepare(
      `INSERT INTO ${table} VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count`,
    );
    return (...values) => statement.run(values);
  };

  for (const { range, population, listed, checked, unprocessed } of crawl.ranges)
    insert(
      'ranges',
      range,
      RANGES.indexOf(range),
      RANGE_LABELS[range],
      population,
      listed,
      checked,
      unprocessed,
    );
  OUTCOMES.forEach((outcome, position) => insert('outcomes', outcome, position, Number(isCard(outcome))));
  const [addTotal, addFact] = [adder('totals'), adder('card_facts')];
  for (const { range, outcome, detail, count } of crawl.totals)
    addTotal(range, outcome, outcome === 'not-json' ? knownMediaType(detail ?? '') : (detail ?? ''), count);
  for (const card of cards) for (const [fact, value] of factsOf(card)) addFact(card.range, fact, value, 1);

  const providers = cards.flatMap(
    ({ provider }) => provider?.trim().replace(/\s+/g, ' ').toLowerCase() || [],
  );
  insert('counts', 'provider organisations', new Set(providers).size);
  insert('counts', 'cards removed on request', cards.filter(({ domain }) => domain === null).length);

  function addInterval(range: Range | 'all', measure: string, outcomes: readonly Outcome[]): void {
    const totals = crawl.totals.filter(({ outcome }) => outcomes.includes(outcome));
    const strata = crawl.ranges
      .filter((each) => range === 'all' || each.range === range)
      .map((each) => ({ ...each, hits: countOf(totals, { range: each.range }) }));
    const { low, high } = estimateTotal(strata);
    insert('intervals', range, measure, low, high);
  }
  if (crawl.list.sample) {
    for (const range of [...crawl.ranges.map((each) => each.range), 'all' as const])
      addInterval(range, 'cards', OUTCOMES.filter(isCard));
    for (const outcome of OUTCOMES) addInterval('all', outcome, [outcome]);
  }
  return db.exec('VACUUM');
}
