import { getOrInsert, groupBy } from '../../shared/basics/collections';
import { ENDPOINT_CLASSES, STAGE_LABELS, stagesUpTo, type Standing } from '../../shared/cards/analysis';
import { FACTS, wordsOf, type CardFacts, type CrawlCards } from '../../shared/cards/cards';
import { knownDetail } from '../../shared/cards/vocabulary';
import { OUTCOMES, isCard } from '../../shared/census/outcomes';
import { RANGES, RANGE_LABELS, type Range } from '../../shared/census/ranges';
import { VISIBILITY_LABELS, visibilityOf } from '../../shared/census/visibility';
import { cardCount, countOf, type CrawlSummary } from '../../shared/crawls/crawls';
import { loadOf } from '../../shared/crawls/provenance';
import type { Comparison } from '../../shared/reports/comparison';
import { standingsOf } from '../cards/analyse';
import type { CdnRow, CrawlTallies } from '../store/crawl-rows';
import { columnsOf, openSqlite, type Database } from '../store/sqlite';
import { CHANGE_SCHEMA, changeRows } from './edition-change';
import { estimateTotal } from './estimates';
import { SUPPORT_COUNTS, LOAD_COUNTS } from './ethics';

const SCHEMA = `
CREATE TABLE ranges (rank_range TEXT PRIMARY KEY, position INTEGER, label TEXT, population INTEGER, listed INTEGER, checked INTEGER, unprocessed INTEGER);
CREATE TABLE outcomes (outcome TEXT PRIMARY KEY, position INTEGER, is_card INTEGER);
CREATE TABLE totals (rank_range TEXT, outcome TEXT, detail TEXT, count INTEGER, PRIMARY KEY (rank_range, outcome, detail)) WITHOUT ROWID;
CREATE TABLE card_facts (rank_range TEXT, fact TEXT, value TEXT, count INTEGER, PRIMARY KEY (rank_range, fact, value)) WITHOUT ROWID;
CREATE TABLE group_facts (rank_range TEXT, fact TEXT, value TEXT, count INTEGER, PRIMARY KEY (rank_range, fact, value)) WITHOUT ROWID;
CREATE TABLE group_sizes (size INTEGER PRIMARY KEY, count INTEGER);
CREATE TABLE classes (kind TEXT, class TEXT, position INTEGER, label TEXT, PRIMARY KEY (kind, class)) WITHOUT ROWID;
CREATE TABLE class_counts (rank_range TEXT, kind TEXT, class TEXT, count INTEGER, PRIMARY KEY (rank_range, kind, class)) WITHOUT ROWID;
CREATE TABLE counts (name TEXT PRIMARY KEY, count INTEGER);
CREATE TABLE intervals (rank_range TEXT, measure TEXT, low INTEGER, high INTEGER, PRIMARY KEY (rank_range, measure));
CREATE TABLE cdns (position INTEGER PRIMARY KEY, label TEXT, is_cdn INTEGER, domains INTEGER, cards INTEGER, challenged INTEGER, could_not_see INTEGER);
CREATE TABLE breakdown (position INTEGER PRIMARY KEY, heading TEXT, label TEXT, checked INTEGER, cards INTEGER, no_card INTEGER, could_not_see INTEGER, no_site INTEGER);`;

const ADD_COUNTS = 'ON CONFLICT DO UPDATE SET count = count + excluded.count';

const CLASSES = { sight: VISIBILITY_LABELS, stage: STAGE_LABELS, endpoint: ENDPOINT_CLASSES };

type Rows = Generator<[table: string, ...values: unknown[]]>;

/** In a table with a `count`, that of a row is added to any earlier row that has its key. */
function write(db: Database, rows: Rows): void {
  const statements = new Map<string, { run: (values: unknown[]) => unknown }>();
  for (const [table, ...values] of rows)
    getOrInsert(statements, table, () => {
      const onConflict = columnsOf(db, table).includes('count') ? ADD_COUNTS : '';
      return db.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?').join()}) ${onConflict}`);
    }).run(values);
}

/** An in-memory database of counts. It holds no row for a domain, and no string that a site chose. */
export function buildAggregates(
  crawl: CrawlSummary,
  cards: CrawlCards,
  tallies: CrawlTallies,
  change: Comparison | null,
): Database {
  const db = openSqlite(':memory:').exec(SCHEMA);
  db.transaction(() => {
    write(db, domainRows(crawl, tallies));
    write(db, cardRows(cards));
    write(db, cdnRows(tallies.cdns(crawl) ?? []));
    write(db, loadRows(crawl, tallies));
    if (crawl.list.sample) write(db, intervalRows(db, crawl));
    if (change) write(db.exec(CHANGE_SCHEMA), changeRows(change));
    if (crawl.list.isRanked === false) renameRanges(db);
  })();
  return db.exec('VACUUM');
}

function* domainRows(crawl: CrawlSummary, tallies: CrawlTallies): Rows {
  for (const { range, population, listed, checked, unprocessed } of crawl.ranges) {
    const label = crawl.list.isRanked === false ? `Rows ${RANGE_LABELS[range]}` : RANGE_LABELS[range];
    yield ['ranges', range, RANGES.indexOf(range), label, population, listed, checked, unprocessed];
  }
  for (const [position, outcome] of OUTCOMES.entries())
    yield ['outcomes', outcome, position, Number(isCard(outcome))];
  for (const [kind, labels] of Object.entries(CLASSES))
    for (const [position, [name, label]] of Object.entries(labels).entries())
      yield ['classes', kind, name, position, label];
  for (const total of crawl.totals) {
    yield ['totals', total.range, total.outcome, knownDetail(total), total.count];
    yield ['class_counts', total.range, 'sight', visibilityOf(total), total.count];
  }
  if (crawl.redirectedOffSite !== null) yield ['counts', 'redirected off site', crawl.redirectedOffSite];
  for (const [position, { column, label, checked, cards, noCard, couldNotSee, noSite }] of (
    crawl.breakdown ?? []
  ).entries())
    yield ['breakdown', position, column, label, checked, cards, noCard, couldNotSee, noSite];
  for (const [range, count] of tallies.inconclusive(crawl) ?? []) {
    yield ['class_counts', range, 'sight', 'noCard', -count];
    yield ['class_counts', range, 'sight', 'couldNotSee', count];
    yield ['counts', 'moved to could not see', count];
  }
}

/** The ranges of a list without ranks are only parts of its file. A sample's weights still need them. */
function renameRanges(db: Database): void {
  for (const table of ['ranges', 'totals', 'card_facts', 'group_facts', 'class_counts', 'intervals'])
    db.exec(`UPDATE ${table} SET rank_range = 'rows ' || rank_range WHERE rank_range <> 'all'`);
}

/** A CDN is an organisation, and so is named by a letter. */
function* cdnRows(cdns: readonly CdnRow[]): Rows {
  const namedFirst = [...cdns.filter(({ name }) => name), ...cdns.filter(({ name }) => !name)];
  for (const [position, { name, domains, cards, challenged, couldNotSee }] of namedFirst.entries()) {
    const label = name ? `CDN ${String.fromCharCode(65 + position)}` : 'No known CDN';
    yield ['cdns', position, label, Number(name !== ''), domains, cards, challenged, couldNotSee];
  }
}

/** The data folder's support counts say nothing of an imported crawl. */
function* loadRows(crawl: CrawlSummary, tallies: CrawlTallies): Rows {
  const counts = { ...loadOf(crawl), ...(!crawl.origin && tallies.supportCounts()) };
  for (const [key, name] of Object.entries({ ...LOAD_COUNTS, ...SUPPORT_COUNTS }))
    if (key in counts) yield ['counts', name, counts[key as keyof typeof counts]];
}

/** What one card adds to the counts. A removed card adds the same as before. */
function* factsOf(card: CardFacts, standing?: Standing): Generator<[fact: string, value: string]> {
  for (const fact of FACTS) {
    const { key, publishedAs, anonymous } = fact;
    if (!publishedAs) continue;
    const name = typeof publishedAs === 'string' ? publishedAs : publishedAs(card);
    for (const word of wordsOf(fact, anonymous(card[key]))) yield [name, word];
  }
  const { endpointClass = 'unknown', protocolVersions = ['unknown'], errors = [] } = standing ?? {};
  yield ['endpoint', endpointClass];
  if (protocolVersions.length === 0) yield ['protocol version', 'none'];
  for (const version of protocolVersions) yield ['protocol version', version];
  for (const rule of errors) yield ['error', rule];
}

function* cardRows(cards: CrawlCards): Rows {
  const standings = standingsOf(cards);
  for (const card of [...cards.held, ...cards.removed]) {
    const standing = standings.get(card.id);
    for (const [fact, value] of factsOf(card, standing))
      for (const table of standing?.leadsGroup ? ['card_facts', 'group_facts'] : ['card_facts'])
        yield [table, card.range, fact, value, 1];
    for (const stage of stagesUpTo(standing?.stage ?? 'served'))
      yield ['class_counts', card.range, 'stage', stage, 1];
  }
  for (const members of groupBy([...standings.values()], ({ group }) => group).values())
    yield ['group_sizes', members.length, 1];

  const providers = cards.held.flatMap(
    ({ provider }) => provider?.trim().replace(/\s+/g, ' ').toLowerCase() || [],
  );
  yield ['counts', 'provider organisations', new Set(providers).size];
  yield ['counts', 'cards removed on request', cards.removed.length];
  yield ['counts', 'cards of unknown standing', cards.removed.filter(({ standing }) => !standing).length];
}

/** From the counts that `db` already has. */
function* intervalRows(db: Database, { ranges, totals }: CrawlSummary): Rows {
  function* bounds(name: string, measure: string, hitsIn: (range: Range) => number, parts = ranges): Rows {
    const { low = null, high = null } =
      estimateTotal(parts.map((part) => ({ ...part, hits: hitsIn(part.range) }))) ?? {};
    yield ['intervals', name, measure, low, high];
  }
  const cardsIn = (range: Range): number => cardCount(totals, range);
  for (const part of ranges) yield* bounds(part.range, 'cards', cardsIn, [part]);
  yield* bounds('all', 'cards', cardsIn);
  for (const outcome of OUTCOMES)
    yield* bounds('all', outcome, (range) => countOf(totals, { range, outcome }));
  const inClass = db
    .prepare('SELECT total(count) FROM class_counts WHERE rank_range = ? AND class = ?')
    .pluck();
  // A larger sample would find more of each group, so distinct cards cannot be weighted.
  for (const name of [...Object.keys(VISIBILITY_LABELS), ...stagesUpTo('publicEndpoint')])
    yield* bounds('all', name, (range) => inClass.get(range, name) as number);
}
