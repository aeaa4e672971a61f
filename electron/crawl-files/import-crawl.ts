import { hash } from 'node:crypto';
import { sum } from '../../shared/basics/collections';
import { Problem } from '../../shared/basics/errors';
import type { Standing } from '../../shared/cards/analysis';
import type { CrawlCards } from '../../shared/cards/cards';
import type { CrawlImport } from '../../shared/crawls/crawl-files';
import type { CrawlOrigin, Total } from '../../shared/crawls/crawls';
import { analyseCards } from '../cards/analyse';
import { keepStoredList } from '../lists/stored-list';
import { AnalysisStore } from '../store/analysis-store';
import { CardWriter } from '../store/card-writer';
import { CrawlStore } from '../store/crawl-store';
import type { Database } from '../store/sqlite';
import { tombstonesIn, coverOf, removalCount } from '../store/tombstones';
import { checkFigures } from './check-figures';
import { readCrawlFile } from './read-crawl-file';
import type { FileSummary } from './schema';
/** Nothing is written until the whole file has passed its checks. The card of a site that was removed here is never written. */
export async function importCrawl(
  bytes: Uint8Array,
  db: Database,
  listFolder: string,
): Promise<Omit<CrawlImport, 'crawl'> & { id: number }> {
  const file = await readCrawlFile(bytes);
  checkFigures(file);
  const { summary, cards, lists } = file;

  const { all: standings } = analyseCards(cards);
  // This is slow, so only the removals that arrive meanwhile are left for the transaction.
  const removalsBefore = removalCount(db);
  const removed = new Set(cards.held.map(({ domain }) => domain).filter(coverOf(tombstonesIn(db))));
  const add = db.transaction(() => {
    const knownId = idOfSame(db, summary);
    if (knownId !== undefined) return { id: knownId, isNew: false, cardsRemoved: 0 };
    const cover = coverOf(tombstonesIn(db, removalsBefore));
    for (const { domain } of cards.held) if (cover(domain)) removed.add(domain);
    for (const [sha256, list] of lists) keepStoredList(listFolder, sha256, list);
    const id = insertCrawl(db, summary, {
      importedAt: new Date().toISOString(),
      sha256: hash('sha256', bytes),
      rangesWithRemovals: [...new Set(cards.removed.map(({ range }) => range))],
    });
    insertCards(db, id, cards, standings, removed);
    return { id, isNew: true, cardsRemoved: removed.size };
  });
  return add.immediate();
}

/** A crawl that was copied while it was paused can end differently in each folder. */
function idOfSame(db: Database, { uid, totals }: FileSummary): number | undefined {
  const id = db.prepare<[string], number>('SELECT id FROM crawls WHERE uid = ?').pluck().get(uid);
  const known = id === undefined ? null : new CrawlStore(db).summary(id, () => true);
  const keysOf = (rows: readonly Total[]): string =>
    rows
      .map(({ range, outcome, detail, count }) => [range, outcome, detail, count].join())
      .sort()
      .join();
  if (!known || (known.state === 'finished' && keysOf(known.totals) === keysOf(totals))) return id;
  throw new Problem(
    'bad-input',
    `Crawl ${id} here has the same ID as the crawl in this file, but other results. Nothing was imported. Delete crawl ${id} first, or import the file into another data folder.`,
  );
}

function insertCrawl(db: Database, summary: FileSummary, origin: CrawlOrigin): number {
  const { uid, list, identity, vantage, startedAt, finishedAt, ranges, halfSeen, fates } = summary;
  const id = Number(
    db
      .prepare(
        `INSERT INTO crawls (uid, state, list, identity, vantage, origin, started_at, finished_at, updated_at, next_position, counts_half_seen, baseline)
         VALUES (?, 'finished', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      )
      .run(
        uid,
        JSON.stringify(list),
        JSON.stringify(identity),
        vantage,
        JSON.stringify(origin),
        startedAt,
        finishedAt,
        finishedAt,
        sum(ranges, ({ listed }) => listed),
        Number(halfSeen !== null),
        fates.baseline,
      ).lastInsertRowid,
  );
  const tables: Record<string, unknown[][] | undefined | null> = {
    crawl_ranges: ranges.map(({ range, population, listed, unprocessed }) => [
      range,
      population,
      listed,
      listed,
      unprocessed,
    ]),
    'crawl_runs (crawl_id, started_at, ended_at, network, key_id, canvass_version, runtime, conditions)':
      summary.runs.map((run) => [
        run.startedAt,
        run.endedAt,
        JSON.stringify(run.network),
        '',
        run.canvassVersion,
        run.runtime,
        run.conditions && JSON.stringify(run.conditions),
      ]),
    interruptions: summary.interruptions.map((each) => [
      each.startedAt,
      each.kind,
      each.endedAt ?? finishedAt,
    ]),
    totals: summary.totals.map(({ range, outcome, detail, count }) => [range, outcome, detail ?? '', count]),
    unseen_totals: summary.unseen.map(({ range, cause, count }) => [range, cause, count]),
    half_seen_totals: halfSeen,
    cdn_totals: summary.cdns?.map((cdn) => [
      cdn.name,
      cdn.domains,
      cdn.cards,
      cdn.challenged,
      cdn.couldNotSee,
    ]),
    card_fates: fates.rows.map(({ outcome, detail, count, inconclusive }) => [
      outcome,
      detail ?? '',
      count,
      inconclusive,
    ]),
    unchecked_positions: summary.uncheckedPositions?.map((position) => [position]),
  };
  for (const [table, rows] of Object.entries(tables)) {
    if (!rows?.[0]) continue;
    const insert = db.prepare(`INSERT INTO ${table} VALUES (?${', ?'.repeat(rows[0].length)})`);
    for (const row of rows) insert.run(id, row);
  }
  return id;
}

function insertCards(
  db: Database,
  crawlId: number,
  cards: CrawlCards,
  standings: ReadonlyMap<number, Standing>,
  removed: ReadonlySet<string>,
): void {
  const writer = new CardWriter(db);
  const stored = new Map<number, Standing>();
  const keepStanding = (fileId: number, id: number): void => {
    const standing = standings.get(fileId);
    if (standing) stored.set(id, standing);
  };
  for (const card of cards.held)
    keepStanding(
      card.id,
      removed.has(card.domain)
        ? writer.addRemoved(crawlId, card)
        : writer.add(crawlId, card, cards.bodyOf(card.id)),
    );
  for (const card of cards.removed) keepStanding(card.id, writer.addRemoved(crawlId, card));
  new AnalysisStore(db).saveStandings(stored);
}
