import { sum } from '../../shared/basics/collections';
import { OUTCOMES } from '../../shared/census/outcomes';
import { RANGES, type Range } from '../../shared/census/ranges';
import type { ColumnLabels } from '../../shared/crawls/breakdown';
import type { UnseenCause, UnseenTotal } from '../../shared/crawls/conditions';
import type {
  CrawlOrigin,
  CrawlRun,
  CrawlState,
  CrawlSummary,
  LiveStatus,
  RangeProgress,
  Total,
} from '../../shared/crawls/crawls';
import type { Interruption } from '../../shared/crawls/holds';
import type { PreparedList, RangeSize } from '../../shared/crawls/lists';
import type { Identity, NetworkSettings } from '../../shared/settings/settings';
import { newUid } from '../base/hashes';
import { CrawlRows, CrawlTallies, type StoredCrawl } from './crawl-rows';
import { inTransaction, type Database } from './sqlite';
import { CRAWL_FILE_TABLES } from './table-policies';

/** It also has a member for each of `CRAWL_FILE_TABLES`. */
type ImportedCrawl = Partial<StoredCrawl> & { ranges: RangeSize[]; runs: Omit<CrawlRun, 'keyId'>[] };

export interface CrawlPosition {
  next: number;
  released: number[];
}

const byRange = (a: { range: Range }, b: { range: Range }): number =>
  RANGES.indexOf(a.range) - RANGES.indexOf(b.range);

const inReportOrder = (a: Total, b: Total): number =>
  byRange(a, b) || OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || b.count - a.count;

/** A running crawl writes four times a second. */
const SILENCE_MS = 15_000;

function liveStatusOf({ live, updatedAt }: StoredCrawl): LiveStatus | null {
  if (!live || Date.now() - Date.parse(updatedAt) < SILENCE_MS) return live;
  return {
    ...live,
    rate: 0,
    inFlight: 0,
    waiting: 0,
    secondsLeft: null,
    hold: 'not-responding',
    cause: null,
  };
}

/** The crawl whose cards a new one follows. A sample, or one of under half its size, is chosen only if there is nothing better. */
const BASELINE = `
  SELECT uid FROM crawls WHERE state = 'finished' AND origin IS NULL
  ORDER BY 2 * (SELECT total(count) FROM totals WHERE crawl_id = crawls.id) >= ? DESC, list ->> 'sample' IS NULL DESC, id DESC`;

/** `open` counts the domains that are claimed, and have no result. */
type OpenRange = RangeProgress & { open: number };

const RANGE_PROGRESS = `
  SELECT rank_range, population, listed, total(count) AS checked, unprocessed, claimed - total(count) - unprocessed AS open
  FROM crawl_ranges LEFT JOIN totals USING (crawl_id, rank_range) WHERE crawl_id = ? GROUP BY rank_range`;
const RUNS = `
  SELECT started_at, coalesce(ended_at, :crashedAt) AS ended_at, network, key_id, canvass_version, runtime, conditions
  FROM crawl_runs WHERE crawl_id = :id ORDER BY id`;
const INTERRUPTIONS = `
  SELECT kind, started_at, coalesce(ended_at, :crashedAt) AS ended_at FROM interruptions WHERE crawl_id = :id ORDER BY started_at`;

const LISTED = '(SELECT sum(listed) FROM crawl_ranges WHERE crawl_id = :crawlId)';

export class CrawlStore {
  constructor(private readonly db: Database) {}

  create(
    { provenance, reading, labelNumbers = [] }: PreparedList,
    identity: Identity,
    vantage: string | null = null,
  ): number {
    const now = new Date().toISOString();
    const listed = sum(reading.ranges, (range) => range.listed);
    return inTransaction(this.db, () => {
      const id = this.db.insert('crawls', {
        uid: newUid(),
        state: 'paused',
        list: provenance,
        identity,
        startedAt: now,
        updatedAt: now,
        countsInconclusive: true,
        redirectedOffSite: 0,
        baseline: this.db.value<string>(BASELINE, listed) ?? null,
        vantage,
      } satisfies Partial<StoredCrawl>);
      const rows = new CrawlRows(this.db, id);
      rows.add('crawl_ranges', reading.ranges);
      labelNumbers.forEach((numbers, index) => {
        const { column: heading, labels } = reading.breakdown[index] as ColumnLabels;
        const totals = labels.map(({ label }, number) => ({ heading, number, label }));
        rows.add('breakdown_labels', [{ heading, numbers: Buffer.from(numbers.buffer) }]);
        rows.add('breakdown_totals', totals);
      });
      return id;
    });
  }

  /** Gives its number. Call it in a transaction. */
  addImported(crawl: ImportedCrawl, origin: CrawlOrigin): number {
    const nextPosition = sum(crawl.ranges, ({ listed }) => listed);
    const settled = { state: 'finished', origin, updatedAt: crawl.finishedAt, nextPosition };
    const crawlId = this.db.insert('crawls', { ...crawl, ...settled });
    const rows = new CrawlRows(this.db, crawlId);
    for (const run of crawl.runs) this.db.insert('crawl_runs', { ...run, crawlId, keyId: '' });
    for (const [table, member] of CRAWL_FILE_TABLES) rows.add(table, Reflect.get(crawl, member) as object[]);
    return crawlId;
  }

  /** `saved` holds the network settings as they are saved now. */
  beginRun(
    id: number,
    run: Omit<CrawlRun, 'startedAt' | 'endedAt' | 'conditions'>,
    saved: Partial<NetworkSettings> = {},
  ): void {
    const now = new Date().toISOString();
    inTransaction(this.db, () => {
      this.db.update('crawls', id, {
        state: 'running',
        pauseRequested: false,
        isRestored: false,
        updatedAt: now,
      });
      this.db.insert('crawl_runs', { ...run, crawlId: id, startedAt: now, savedNetwork: saved });
    });
  }

  /** The saved network settings when the crawl's last run began. */
  savedNetworkAtLastRun(id: number): Partial<NetworkSettings> {
    const sql = 'SELECT saved_network FROM crawl_runs WHERE crawl_id = ? ORDER BY id DESC';
    return this.db.value(sql, id) ?? {};
  }

  /** Writes off what a dead process had claimed. Only a holder of the crawl lock may call this. */
  settleCrashes(kind: 'crash' | 'restore' = 'crash'): void {
    inTransaction(this.db, () => {
      for (const { id, state } of this.states()) if (state === 'running') this.writeOffClaims(id, 'crash');
      this.db.exec(`
        INSERT OR IGNORE INTO interruptions SELECT id, updated_at, '${kind}', updated_at FROM crawls WHERE state = 'running';
        UPDATE interruptions SET ended_at = (SELECT updated_at FROM crawls WHERE id = crawl_id) WHERE ended_at IS NULL;
        UPDATE crawl_runs SET ended_at = (SELECT updated_at FROM crawls WHERE id = crawl_id) WHERE ended_at IS NULL;
        UPDATE crawls SET state = 'paused', live = NULL WHERE state = 'running';
      `);
    });
  }

  /** Leaves the rest of a paused crawl's list unprocessed. Only a holder of the crawl lock may call this. */
  finishEarly(id: number): void {
    const rows = new CrawlRows(this.db, id);
    const now = new Date().toISOString();
    inTransaction(this.db, () => {
      rows.run(`WITH RECURSIVE rest (position) AS (
          SELECT next_position FROM crawls WHERE id = :crawlId AND next_position < ${LISTED}
          UNION ALL SELECT position + 1 FROM rest WHERE position + 1 < ${LISTED}
        ) INSERT OR IGNORE INTO unchecked_positions
          SELECT :crawlId, position FROM rest UNION ALL SELECT :crawlId, position FROM released_positions WHERE crawl_id = :crawlId`);
      rows.run('DELETE FROM released_positions WHERE crawl_id = :crawlId');
      rows.run('UPDATE crawl_ranges SET claimed = listed WHERE crawl_id = :crawlId');
      rows.run(`UPDATE crawls SET next_position = ${LISTED} WHERE id = :crawlId`);
      this.db.update('crawls', id, { state: 'finished', isRestored: false, finishedAt: now, updatedAt: now });
      this.writeOffClaims(id, 'stopped');
    });
  }

  /** The domains that are claimed and have no result become unprocessed. */
  private writeOffClaims(id: number, cause: UnseenCause): void {
    for (const { range, open } of this.db.rows<OpenRange>(RANGE_PROGRESS, id))
      if (open > 0) new CrawlRows(this.db, id).addUnprocessed(range, cause, open);
  }

  requestPause(id: number): void {
    this.db.update('crawls', id, { pauseRequested: true });
  }

  delete(id: number): void {
    this.db.run('DELETE FROM crawls WHERE id = ?', id);
  }

  /** Newest first. */
  ids(): number[] {
    return this.db.values('SELECT id FROM crawls ORDER BY started_at DESC, id DESC');
  }

  /** The latest that was run here, or else the latest that was imported. */
  latestId(): number | undefined {
    return this.db.value(
      'SELECT id FROM crawls ORDER BY origin IS NULL DESC, iif(origin IS NULL, id, started_at) DESC',
    );
  }

  idOf(uid: string): number | undefined {
    return this.db.value('SELECT id FROM crawls WHERE uid = ?', uid);
  }

  /** Oldest first, and as last written, so a crawl whose process died still says `running`. */
  states(): { id: number; state: CrawlState }[] {
    return this.db.rows('SELECT id, state FROM crawls ORDER BY id');
  }

  /** Of every domain list that a crawl was drawn from or runs on. */
  listHashes(): string[] {
    const sql = `SELECT DISTINCT value FROM crawls, json_each(list) WHERE key IN ('populationSha256', 'selectedSha256')`;
    return this.db.values(sql);
  }

  position(id: number): CrawlPosition {
    return {
      next: this.db.value('SELECT next_position FROM crawls WHERE id = ?', id) ?? 0,
      released: this.db.values('SELECT position FROM released_positions WHERE crawl_id = ?', id),
    };
  }

  /** `isAlive` tells a crawl that is running from one whose process died. */
  summary(id: number, isAlive: () => boolean): CrawlSummary | null {
    return this.db.transaction(() => this.readSummary(id, isAlive))();
  }

  private readSummary(id: number, isAlive: () => boolean): CrawlSummary | null {
    const rows = new CrawlRows(this.db, id);
    const row = rows.crawl();
    if (!row) return null;
    const state = row.state === 'running' && !isAlive() ? 'paused' : row.state;
    const totals = rows.all<Total>('totals').sort(inReportOrder);
    // A crash is shown as `settleCrashes` will store it.
    const crashedAt = state === row.state ? null : row.updatedAt;
    const unseen = rows.all<UnseenTotal>('unseen_totals');
    const interruptions = this.db.rows<Interruption>(INTERRUPTIONS, { id, crashedAt });
    if (crashedAt) interruptions.push({ kind: 'crash', startedAt: crashedAt, endedAt: crashedAt });
    const stored = this.db.rows<OpenRange>(RANGE_PROGRESS, id).sort(byRange);
    const ranges = stored.map(({ open, ...progress }) => {
      if (crashedAt === null || open === 0) return progress;
      const earlier = unseen.find(({ range, cause }) => range === progress.range && cause === 'crash');
      if (earlier) earlier.count += open;
      else unseen.push({ range: progress.range, cause: 'crash', count: open });
      return { ...progress, unprocessed: progress.unprocessed + open };
    });
    const checked = sum(ranges, (range) => range.checked);
    const tallies = new CrawlTallies(this.db);
    const cdnRows = tallies.cdns({ id, checked });
    return {
      id,
      uid: row.uid,
      state,
      listed: sum(ranges, (range) => range.listed),
      checked,
      unprocessed: sum(ranges, (range) => range.unprocessed),
      totals,
      unseen: unseen.sort((a, b) => byRange(a, b) || a.cause.localeCompare(b.cause)),
      challenged: cdnRows && sum(cdnRows, ({ challenged }) => challenged),
      cdns:
        cdnRows?.flatMap(({ name, domains, cards, challenged }) =>
          name ? { name, domains, cards, challenged } : [],
        ) ?? null,
      redirectedOffSite: row.redirectedOffSite,
      breakdown: tallies.breakdown(id),
      ranges,
      list: row.list,
      identity: row.identity,
      startedAt: row.startedAt,
      finishedAt: row.finishedAt,
      runs: this.db.rows(RUNS, { id, crashedAt }),
      interruptions,
      live: state === 'running' ? liveStatusOf(row) : null,
      isRestored: row.isRestored,
      vantage: row.vantage,
      origin: row.origin,
    };
  }
}
