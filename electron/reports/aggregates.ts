import { getOrInsert, groupBy } from '../../shared/basics/collections';
import { ENDPOINT_CLASSES, STAGE_LABELS, stagesUpTo, type Standing } from '../../shared/cards/analysis';
import { FACTS, wordsOf, type CardFacts, type CrawlCards } from '../../shared/cards/cards';
import { knownMediaType } from '../../shared/cards/vocabulary';
import { OUTCOMES, isCard, type Classification } from '../../shared/census/outcomes';
import { RANGES, RANGE_LABELS, type Range } from '../../shared/census/ranges';
import { VISIBILITY_LABELS, visibilityOf } from '../../shared/census/visibility';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { loadOf } from '../../shared/crawls/load';
import type { Adoption, Comparison } from '../../shared/reports/comparison';
import { analyseCards } from '../cards/analyse';
import type { CdnRow } from '../store/crawl-tallies';
import { openSqlite, type Database } from '../store/sqlite';
import { estimateTotal, type Stratum } from './estimates';
import { SUPPORT_COUNTS, LOAD_COUNTS } from './ethics';

export interface EditionSource {
  crawl: CrawlSummary;
  cards: CrawlCards;
  /** Null if the crawl did not count them. */
  inconclusive: Map<Range, number> | null;
  cdns: CdnRow[] | null;
  /** Of the data folder, as it is now. Null for an imported crawl. */
  support: Record<'optOuts' | 'cases' | 'removals', number> | null;
  /** In anonymous wording. */
  change: Comparison | null;
}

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

const CHANGE_SCHEMA = `
CREATE TABLE changes (position INTEGER PRIMARY KEY, change TEXT, count INTEGER);
CREATE TABLE why_gone (outcome TEXT, detail TEXT, count INTEGER, PRIMARY KEY (outcome, detail)) WITHOUT ROWID;
CREATE TABLE changed_fields (field TEXT PRIMARY KEY, count INTEGER, was TEXT, became TEXT, alike INTEGER);
CREATE TABLE compared_adoption (position INTEGER PRIMARY KEY, basis TEXT, crawl TEXT, checked INTEGER, cards INTEGER, share REAL, low REAL, high REAL);
CREATE TABLE adoption_change (domains INTEGER, share REAL, low REAL, high REAL);`;

const CLASSES = { sight: VISIBILITY_LABELS, stage: STAGE_LABELS, endpoint: ENDPOINT_CLASSES };

const publishedDetail = ({ outcome, detail }: Classification): string =>
  outcome === 'not-json' ? knownMediaType(detail ?? '') : (detail ?? '');

/** Writes rows. `add` adds the last value to the count of the row that has the others. */
function writerFor(db: Database): Record<'insert' | 'add', (table: string, ...values: unknown[]) => void> {
  const statements = new Map<string, { run: (values: unknown[]) => unknown }>();
  const writing =
    (onConflict: string) =>
    (table: string, ...values: unknown[]): void => {
      getOrInsert(statements, table, () =>
        db.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?').join()}) ${onConflict}`),
      ).run(values);
    };
  return { insert: writing(''), add: writing('ON CONFLICT DO UPDATE SET count = count + excluded.count') };
}

/** An in-memory database of counts. It holds no row for a domain, and no string that a site chose. */
export function buildAggregates(source: EditionSource): Database {
  const db = openSqlite(':memory:').exec(SCHEMA);
  db.transaction(() => {
    addDomains(db, source);
    addCards(db, source.cards);
    addCdns(db, source.cdns ?? []);
    addLoad(db, source);
    if (source.crawl.list.sample) addIntervals(db, source.crawl);
    if (source.change) addChange(db.exec(CHANGE_SCHEMA), source.change);
    if (source.crawl.list.isRanked === false) renameRanges(db);
  })();
  return db.exec('VACUUM');
}

function addDomains(db: Database, { crawl, inconclusive }: EditionSource): void {
  const { insert, add } = writerFor(db);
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
  for (const [kind, labels] of Object.entries(CLASSES))
    Object.entries(labels).forEach(([name, label], position) =>
      insert('classes', kind, name, position, label),
    );
  for (const total of crawl.totals) {
    add('totals', total.range, total.outcome, publishedDetail(total), total.count);
    add('class_counts', total.range, 'sight', visibilityOf(total), total.count);
  }
  if (crawl.redirectedOffSite !== null) add('counts', 'redirected off site', crawl.redirectedOffSite);
  crawl.breakdown?.forEach(({ column, label, checked, cards, noCard, couldNotSee, noSite }, position) =>
    insert('breakdown', position, column, label, checked, cards, noCard, couldNotSee, noSite),
  );
  for (const [range, count] of inconclusive ?? []) {
    add('class_counts', range, 'sight', 'noCard', -count);
    add('class_counts', range, 'sight', 'couldNotSee', count);
    add('counts', 'moved to could not see', count);
  }
}

/** The ranges of a list without ranks are only parts of its file. A sample's weights still need them. */
function renameRanges(db: Database): void {
  for (const table of ['ranges', 'totals', 'card_facts', 'group_facts', 'class_counts', 'intervals'])
    db.exec(`UPDATE ${table} SET rank_range = 'rows ' || rank_range WHERE rank_range <> 'all'`);
  db.exec(`UPDATE ranges SET label = 'Rows ' || label`);
}

/** A CDN is an organisation, and so is named by a letter. */
function addCdns(db: Database, rows: readonly CdnRow[]): void {
  const { insert } = writerFor(db);
  [...rows.filter(({ name }) => name), ...rows.filter(({ name }) => !name)].forEach((row, position) => {
    const label = row.name ? `CDN ${String.fromCharCode(65 + position)}` : 'No known CDN';
    insert(
      'cdns',
      position,
      label,
      Number(row.name !== ''),
      row.domains,
      row.cards,
      row.challenged,
      row.couldNotSee,
    );
  });
}

function addLoad(db: Database, { crawl, support }: EditionSource): void {
  const { add } = writerFor(db);
  const counts = { ...loadOf(crawl), ...support };
  for (const [key, name] of Object.entries({ ...LOAD_COUNTS, ...SUPPORT_COUNTS }))
    if (key in counts) add('counts', name, counts[key as keyof typeof counts]);
}

const versionsOf = ({ protocolVersions = ['unknown'] }: Standing): string[] =>
  protocolVersions.length > 0 ? protocolVersions : ['none'];

/** What one card adds to the counts. A removed card adds the same as before. */
function factsOf(card: CardFacts, standing?: Standing): [fact: string, value: string][] {
  const declared = FACTS.flatMap((fact) => {
    const { key, publishedAs, anonymous } = fact;
    if (!publishedAs) return [];
    const name = typeof publishedAs === 'string' ? publishedAs : publishedAs(card);
    return wordsOf(fact, anonymous(card[key])).map((word): [string, string] => [name, word]);
  });
  if (!standing) return [...declared, ['endpoint', 'unknown'], ['protocol version', 'unknown']];
  return [
    ...declared,
    ['endpoint', standing.endpointClass],
    ...versionsOf(standing).map((version): [string, string] => ['protocol version', version]),
    ...standing.errors.map((rule): [string, string] => ['error', rule]),
  ];
}

function addCards(db: Database, cards: CrawlCards): void {
  const { add } = writerFor(db);
  const { all: standings } = analyseCards(cards);
  for (const card of [...cards.held, ...cards.removed]) {
    const standing = standings.get(card.id);
    for (const [fact, value] of factsOf(card, standing))
      for (const table of standing?.leadsGroup ? ['card_facts', 'group_facts'] : ['card_facts'])
        add(table, card.range, fact, value, 1);
    for (const stage of stagesUpTo(standing?.stage ?? 'served'))
      add('class_counts', card.range, 'stage', stage, 1);
  }
  for (const members of groupBy([...standings.values()], ({ group }) => group).values())
    add('group_sizes', members.length, 1);

  const providers = cards.held.flatMap(
    ({ provider }) => provider?.trim().replace(/\s+/g, ' ').toLowerCase() || [],
  );
  add('counts', 'provider organisations', new Set(providers).size);
  add('counts', 'cards removed on request', cards.removed.length);
  add('counts', 'cards of unknown standing', cards.removed.filter(({ standing }) => !standing).length);
}

function addIntervals(db: Database, { ranges }: CrawlSummary): void {
  const { insert } = writerFor(db);
  const strataOf = (
    table: string,
    condition: string,
    ...values: string[]
  ): (Stratum & { range: Range })[] => {
    const hits = db
      .prepare<string[], number | null>(
        `SELECT sum(count) FROM ${table} WHERE rank_range = ? AND ${condition}`,
      )
      .pluck();
    return ranges.map((each) => ({ ...each, hits: hits.get(each.range, ...values) ?? 0 }));
  };
  function addInterval(range: Range | 'all', measure: string, strata: Stratum[]): void {
    const { low = null, high = null } = estimateTotal(strata) ?? {};
    insert('intervals', range, measure, low, high);
  }
  const withCards = strataOf('totals JOIN outcomes USING (outcome)', 'is_card');
  for (const stratum of withCards) addInterval(stratum.range, 'cards', [stratum]);
  addInterval('all', 'cards', withCards);
  for (const outcome of OUTCOMES) addInterval('all', outcome, strataOf('totals', 'outcome = ?', outcome));
  // A larger sample would find more of each group, so distinct cards cannot be weighted.
  for (const name of [...Object.keys(VISIBILITY_LABELS), ...stagesUpTo('publicEndpoint')])
    addInterval('all', name, strataOf('class_counts', 'class = ?', name));
}

function addChange(
  db: Database,
  { counts, returned, cannotTell, whyGone, goneAs, changedFields, shared, adoption, a, b }: Comparison,
): void {
  const { insert, add } = writerFor(db);
  const { notAsked, gone, changed, unchanged } = counts;
  Object.entries({
    new: counts.new - returned,
    ...(returned > 0 && { 'new: returned': returned }),
    ...(goneAs
      ? {
          'gone: withdrawn': goneAs.withdrawn,
          'gone: blocked or unreachable': goneAs.blocked,
          'gone: no DNS address': goneAs.noSite,
        }
      : { gone }),
    changed,
    unchanged,
    'not checked by both': notAsked - cannotTell,
    'cannot tell': cannotTell,
  }).forEach(([change, count], position) => insert('changes', position, change, count));
  for (const fate of whyGone ?? []) add('why_gone', fate.outcome, publishedDetail(fate), fate.count);
  for (const { field, cards, commonest } of changedFields) {
    const shown = (json: string | null): string | null =>
      commonest.cards === 0 ? null : (json?.replaceAll('"', '') ?? 'absent');
    insert(
      'changed_fields',
      field,
      cards,
      shown(commonest.before),
      shown(commonest.after),
      commonest.cards || null,
    );
  }
  insert('adoption_change', shared.domains, shared.change.share, ...(shared.change.interval ?? [null, null]));
  const wholeOf = (id: number): Adoption => adoption.find(({ crawlId }) => crawlId === id) as Adoption;
  const rows = [
    ['Checked by both', 'earlier', { checked: shared.domains, ...shared.a }],
    ['Checked by both', 'this', { checked: shared.domains, ...shared.b }],
    ['Whole crawl', 'earlier', wholeOf(a)],
    ['Whole crawl', 'this', wholeOf(b)],
  ] as const;
  rows.forEach(([basis, crawl, { checked, cards, share, interval }], position) =>
    insert('compared_adoption', position, basis, crawl, checked, cards, share, ...(interval ?? [null, null])),
  );
}
