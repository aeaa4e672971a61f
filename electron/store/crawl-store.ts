import { sum } from '../../shared/basics/collections';
import type { RunConditions, UnseenCause, UnseenTotal } from '../../shared/crawls/conditions';
import {
  countOf,
  type CrawlRun,
  type CrawlState,
  type CrawlSummary,
  type LiveStatus,
  type RangeProgress,
  type Total,
  type CrawlOrigin,
} from '../../shared/crawls/crawls';
import type { Interruption } from '../../shared/crawls/holds';
import type { ListProvenance, PreparedList, RangeSize } from '../../shared/crawls/lists';
import { OUTCOMES } from '../../shared/census/outcomes';
import { RANGES, type Range } from '../../shared/census/ranges';
import type { Identity, NetworkSettings } from '../../shared/settings/settings';
import { newUid } from '../base/hashes';
import { CrawlTallies } from './crawl-tallies';
import type { Database } from './sqlite';
import type { ColumnLabels } from '../../shared/crawls/breakdown';

interface CrawlRow {
  uid: string;
  state: CrawlState;
  list: string;
  identity: string;
  startedAt: string;
  finishedAt: string | null;
  updatedAt: string;
  live: string | null;
  isRestored: number;
  vantage: string | null;
  origin: string | null;
  redirectedOffSite: number | null;
}

type RunRow = Omit<CrawlRun, 'network' | 'conditions'> & { network: string; conditions: string | null };

export interface CrawlPosition {
  next: number;
  released: number[];
}

const byRange = (a: { range: Range }, b: { range: Range }): number =>
  RANGES.indexOf(a.range) - RANGES.indexOf(b.range);

/** A running crawl writes four times a second. */
const SILENCE_MS = 15_000;

function liveStatusOf({ live, updatedAt }: CrawlRow): LiveStatus | null {
  const status = JSON.parse(live ?? 'null') as LiveStatus | null;
  if (!status || Date.now() - Date.parse(updatedAt) < SILENCE_MS) return status;
  return {
    ...status,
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
  ORDER BY 2 * (SELECT total(count) FROM totals WHERE crawl_id = crawls.id) >= :listed DESC, list ->> 'sample' IS NULL DESC, id DESC`;

const LISTED = '(SELECT sum(listed) FROM crawl_ranges WHERE crawl_id = :id)';

export class CrawlStore {
  constructor(private readonly db: Database) {}

  create(
    { provenance, reading, labelNumbers = [] }: PreparedList,
    identity: Identity,
    vantage: string | null = null,
  ): number {
    const now = new Date().toISOString();
    const insert = this.db.transaction(() => {
      const { lastInsertRowid: id } = this.db
        .prepare(
          `INSERT INTO crawls (uid, state, list, identity, started_at, updated_at, counts_inconclusive, redirected_off_site, baseline, vantage)
           VALUES (:uid, 'paused', :list, :identity, :now, :now, 1, 0, (${BASELINE}), :vantage)`,
        )
        .run({
          uid: newUid(),
          list: JSON.stringify(provenance),
          identity: JSON.stringify(identity),
          now,
          vantage,
          listed: sum(reading.ranges, ({ listed }) => listed),
        });
      const addRange = this.db.prepare(
        'INSERT INTO crawl_ranges (crawl_id, rank_range, population, listed) VALUES (?, ?, ?, ?)',
      );
      for (const { range, population, listed } of reading.ranges) addRange.run(id, range, population, listed);
      labelNumbers.forEach((numbers, index) =>
        this.addBreakdown(Number(id), reading.breakdown[index] as ColumnLabels, numbers),
      );
      return Number(id);
    });
    return insert.immediate();
  }

  private addBreakdown(id: number, { column, labels }: ColumnLabels, numbers: Uint16Array): void {
    this.db
      .prepare('INSERT INTO breakdown_labels VALUES (?, ?, ?)')
      .run(id, column, Buffer.from(numbers.buffer));
    const addLabel = this.db.prepare(
      'INSERT INTO breakdown_totals (crawl_id, heading, number, label) VALUES (?, ?, ?, ?)',
    );
    labels.forEach(({ label }, number) => addLabel.run(id, column, number, label));
  }

  /** `saved` holds the network settings as they are saved now. */
  beginRun(
    id: number,
    run: Omit<CrawlRun, 'startedAt' | 'endedAt' | 'conditions'>,
    saved: Partial<NetworkSettings> = {},
  ): void {
    const now = new Date().toISOString();
    const begin = this.db.transaction(() => {
      this.db
        .prepare(
          `UPDATE crawls SET state = 'running', pause_requested = 0, is_restored = 0, updated_at = ? WHERE id = ?`,
        )
        .run(now, id);
      this.db
        .prepare(
          `INSERT INTO crawl_runs (crawl_id, started_at, network, key_id, canvass_version, runtime, saved_network)
           VALUES (?, ?, ?, ?, ?, ?, ?)`,
        )
        .run(
          id,
          now,
          JSON.stringify(run.network),
          run.keyId,
          run.canvassVersion,
          run.runtime,
          JSON.stringify(saved),
        );
    });
    begin.immediate();
  }

  /** The saved network settings when the crawl's last run began. */
  savedNetworkAtLastRun(id: number): Partial<NetworkSettings> {
    const saved = this.db.prepare<[number], string>(
      'SELECT saved_network FROM crawl_runs WHERE crawl_id = ? ORDER BY id DESC',
    );
    return JSON.parse(saved.pluck().get(id) ?? '{}') as Partial<NetworkSettings>;
  }

  /** Writes off what a dead process had claimed. Only a holder of the crawl lock may call this. */
  settleCrashes(kind: 'crash' | 'restore' = 'crash'): void {
    const settle = this.db.transaction(() => {
      for (const { id, state } of this.states()) if (state === 'running') this.writeOffClaims(id, 'crash');
      this.db.exec(`
        INSERT OR IGNORE INTO interruptions SELECT id, updated_at, '${kind}', updated_at FROM crawls WHERE state = 'running';
        UPDATE interruptions SET ended_at = (SELECT updated_at FROM crawls WHERE id = crawl_id) WHERE ended_at IS NULL;
        UPDATE crawl_runs SET ended_at = (SELECT updated_at FROM crawls WHERE id = crawl_id) WHERE ended_at IS NULL;
        UPDATE crawls SET state = 'paused', live = NULL WHERE state = 'running';
      `);
    });
    settle.immediate();
  }

  /** Leaves the rest of a paused crawl's list unprocessed. Only a holder of the crawl lock may call this. */
  finishEarly(id: number): void {
    const statements = [
      `WITH RECURSIVE rest (position) AS (
         SELECT next_position FROM crawls WHERE id = :id AND next_position < ${LISTED}
         UNION ALL SELECT position + 1 FROM rest WHERE position + 1 < ${LISTED}
       ) INSERT OR IGNORE INTO unchecked_positions
         SELECT :id, position FROM rest UNION ALL SELECT :id, position FROM released_positions WHERE crawl_id = :id`,
      'DELETE FROM released_positions WHERE crawl_id = :id',
      'UPDATE crawl_ranges SET claimed = listed WHERE crawl_id = :id',
      `UPDATE crawls SET state = 'finished', next_position = ${LISTED}, is_restored = 0, finished_at = :now, updated_at = :now WHERE id = :id`,
    ];
    const finish = this.db.transaction(() => {
      for (const sql of statements) this.db.prepare(sql).run({ id, now: new Date().toISOString() });
      this.writeOffClaims(id, 'stopped');
    });
    finish.immediate();
  }

  /** The domains that are claimed and have no result become unprocessed. */
  private writeOffClaims(id: number, cause: UnseenCause): void {
    for (const { range, open } of this.ranges(id, this.totals(id)).filter(({ open }) => open > 0)) {
      this.db
        .prepare(
          'UPDATE crawl_ranges SET unprocessed = unprocessed + ? WHERE crawl_id = ? AND rank_range = ?',
        )
        .run(open, id, range);
      this.db
        .prepare(
          'INSERT INTO unseen_totals VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count',
        )
        .run(id, range, cause, open);
    }
  }

  requestPause(id: number): void {
    this.db.prepare('UPDATE crawls SET pause_requested = 1 WHERE id = ?').run(id);
  }

  delete(id: number): void {
    this.db.prepare('DELETE FROM crawls WHERE id = ?').run(id);
  }

  /** Newest first. */
  ids(): number[] {
    return this.db
      .prepare<[], number>('SELECT id FROM crawls ORDER BY started_at DESC, id DESC')
      .pluck()
      .all();
  }

  /** The latest that was run here, or else the latest that was imported. */
  latestId(): number | undefined {
    return this.db
      .prepare<[], number>(
        'SELECT id FROM crawls ORDER BY origin IS NULL DESC, iif(origin IS NULL, id, started_at) DESC',
      )
      .pluck()
      .get();
  }

  /** Oldest first, and as last written, so a crawl whose process died still says `running`. */
  states(): { id: number; state: CrawlState }[] {
    return this.db
      .prepare<[], { id: number; state: CrawlState }>('SELECT id, state FROM crawls ORDER BY id')
      .all();
  }

  /** Of every domain list that a crawl was drawn from or runs on. */
  listHashes(): string[] {
    return this.db
      .prepare<[], string>(
        `SELECT DISTINCT value FROM crawls, json_each(list) WHERE key IN ('populationSha256', 'selectedSha256')`,
      )
      .pluck()
      .all();
  }

  position(id: number): CrawlPosition {
    return {
      next:
        this.db.prepare<[number], number>('SELECT next_position FROM crawls WHERE id = ?').pluck().get(id) ??
        0,
      released: this.db
        .prepare<[number], number>('SELECT position FROM released_positions WHERE crawl_id = ?')
        .pluck()
        .all(id),
    };
  }

  /** `isAlive` tells a crawl that is running from one whose process died. */
  summary(id: number, isAlive: () => boolean): CrawlSummary | null {
    return this.db.transaction(() => this.readSummary(id, isAlive))();
  }

  private readSummary(id: number, isAlive: () => boolean): CrawlSummary | null {
    const row = this.db
      .prepare<[number], CrawlRow>(
        'SELECT uid, state, list, identity, started_at AS startedAt, finished_at AS finishedAt, updated_at AS updatedAt, live, is_restored AS isRestored, vantage, origin, redirected_off_site AS redirectedOffSite FROM crawls WHERE id = ?',
      )
      .get(id);
    if (!row) return null;
    const state = row.state === 'running' && !isAlive() ? 'paused' : row.state;
    const totals = this.totals(id);
    // A crash is shown as `settleCrashes` will store it.
    const crashedAt = state === row.state ? null : row.updatedAt;
    const unseen = this.unseen(id);
    const ranges = this.ranges(id, totals).map(({ open, ...progress }) => {
      if (crashedAt === null || open === 0) return progress;
      const earlier = unseen.find(({ range, cause }) => range === progress.range && cause === 'crash');
      if (earlier) earlier.count += open;
      else unseen.push({ range: progress.range, cause: 'crash', count: open });
      return { ...progress, unprocessed: progress.unprocessed + open };
    });
    const checked = sum(ranges, (range) => range.checked);
    const cdnRows = new CrawlTallies(this.db).cdns({ id, checked });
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
        cdnRows &&
        cdnRows.flatMap(({ name, domains, cards, challenged }) =>
          name ? { name, domains, cards, challenged } : [],
        ),
      redirectedOffSite: row.redirectedOffSite,
      breakdown: new CrawlTallies(this.db).breakdown(id),
      ranges,
      list: JSON.parse(row.list) as ListProvenance,
      identity: JSON.parse(row.identity) as Identity,
      startedAt: row.startedAt,
      finishedAt: row.finishedAt,
      runs: this.runs(id, crashedAt),
      interruptions: this.interruptions(id, crashedAt),
      live: state === 'running' ? liveStatusOf(row) : null,
      isRestored: row.isRestored === 1,
      vantage: row.vantage,
      origin: JSON.parse(row.origin ?? 'null') as CrawlOrigin | null,
    };
  }

  private totals(id: number): Total[] {
    return this.db
      .prepare<[number], Total>(
        `SELECT rank_range AS range, outcome, nullif(detail, '') AS detail, count FROM totals WHERE crawl_id = ?`,
      )
      .all(id)
      .sort(
        (a, b) =>
          byRange(a, b) || OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || b.count - a.count,
      );
  }

  /** `open` counts the domains that are claimed, and have no result. */
  private ranges(id: number, totals: Total[]): (RangeProgress & { open: number })[] {
    return this.db
      .prepare<[number], RangeSize & { claimed: number; unprocessed: number }>(
        'SELECT rank_range AS range, population, listed, claimed, unprocessed FROM crawl_ranges WHERE crawl_id = ?',
      )
      .all(id)
      .sort(byRange)
      .map(({ claimed, unprocessed, ...size }) => {
        const checked = countOf(totals, { range: size.range });
        return { ...size, checked, unprocessed, open: claimed - checked - unprocessed };
      });
  }

  private unseen(id: number): UnseenTotal[] {
    return this.db
      .prepare<[number], UnseenTotal>(
        'SELECT rank_range AS range, cause, count FROM unseen_totals WHERE crawl_id = ?',
      )
      .all(id);
  }

  private interruptions(id: number, crashedAt: string | null): Interruption[] {
    const stored = this.db
      .prepare<[string | null, number], Interruption>(
        'SELECT kind, started_at AS startedAt, coalesce(ended_at, ?) AS endedAt FROM interruptions WHERE crawl_id = ? ORDER BY started_at',
      )
      .all(crashedAt, id);
    return crashedAt ? [...stored, { kind: 'crash', startedAt: crashedAt, endedAt: crashedAt }] : stored;
  }

  private runs(id: number, crashedAt: string | null): CrawlRun[] {
    return this.db
      .prepare<[string | null, number], RunRow>(
        `SELECT started_at AS startedAt, coalesce(ended_at, ?) AS endedAt, network, key_id AS keyId,
           canvass_version AS canvassVersion, runtime, conditions
         FROM crawl_runs WHERE crawl_id = ? ORDER BY id`,
      )
      .all(crashedAt, id)
      .map((run) => ({
        ...run,
        network: JSON.parse(run.network) as NetworkSettings,
        conditions: JSON.parse(run.conditions ?? 'null') as RunConditions | null,
      }));
  }
}
