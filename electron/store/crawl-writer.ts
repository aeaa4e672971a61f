import { groupBy } from '../../shared/basics/collections';
import type { FoundCard } from '../../shared/cards/cards';
import type { Classification } from '../../shared/census/outcomes';
import { rangeOf } from '../../shared/census/ranges';
import { visibilityOf, type Obstacles } from '../../shared/census/visibility';
import type { RunConditions, UnseenCause } from '../../shared/crawls/conditions';
import type { CrawlState, LiveStatus } from '../../shared/crawls/crawls';
import type { Interruption } from '../../shared/crawls/holds';
import { NOTE_CRAWL_RUN } from './activity-store';
import { CardWriter } from './card-rows';
import { CrawlRows } from './crawl-rows';
import { openDatabase } from './database';
import { OptOutList } from './opt-out-list';
import { OptOutStore } from './opt-out-store';
import { emptyLog, storageFaultOf, type Database, type StorageFault } from './sqlite';
import { siteOf } from '../base/public-suffix';

export interface Target {
  /** Its line in the stored domain list, from 0. */
  position: number;
  rank: number;
  name: string;
}

export interface Settled {
  target: Target;
  result: (Classification & Obstacles & { card?: FoundCard }) | UnseenCause;
}

export interface ClaimChanges {
  claimed: readonly Target[];
  settled: readonly Settled[];
  released: readonly Target[];
}

/** All of it is written, or none. */
export interface WriterEntry {
  /** In the order in which they came about. */
  changes: readonly ClaimChanges[];
  interruptions: readonly Interruption[];
  conditions: RunConditions;
  state: CrawlState;
  live: LiveStatus | null;
}

export type WriterReply = { fault: StorageFault } | { fault: null; isPauseRequested: boolean };

/** Rides out another process's short write. */
const LOCK_WAIT_MS = 100;

const NOTE_INTERRUPTION = 'INSERT OR REPLACE INTO interruptions VALUES (:crawlId, ?, ?, ?)';
const RELEASE_POSITION = 'INSERT INTO released_positions VALUES (:crawlId, ?)';
const FORGET_POSITION = 'DELETE FROM unchecked_positions WHERE crawl_id = :crawlId AND position = ?';
/** Without each `+`, SQLite plans this anew for every value. */
const COUNT_FATE = `
  INSERT INTO card_fates SELECT :crawlId, ?, ?, 1, ? FROM cards JOIN crawls ON crawls.id = crawl_id
  WHERE domain IN (+?, +?) AND uid = (SELECT baseline FROM crawls WHERE id = +:crawlId) LIMIT 1
  ON CONFLICT DO UPDATE SET count = count + 1, inconclusive = inconclusive + excluded.inconclusive`;
const COUNT_CDN = `
  INSERT INTO cdn_totals VALUES (:crawlId, ?, 1, ?, ?, ?)
  ON CONFLICT DO UPDATE SET domains = domains + 1, cards = cards + excluded.cards,
    challenged = challenged + excluded.challenged, could_not_see = could_not_see + excluded.could_not_see`;

const COUNTED_BY_LABEL = ['card', 'noCard', 'couldNotSee', 'noSite'];
const COUNT_LABEL = `
  UPDATE breakdown_totals SET checked = checked + 1, cards = cards + ?, no_card = no_card + ?, could_not_see = could_not_see + ?, no_site = no_site + ?
  WHERE crawl_id = :crawlId AND heading = ? AND number = ?`;

/** A running crawl's writes. */
export class CrawlWriter {
  private readonly db: Database;
  private readonly optOuts: OptOutList;
  private readonly rows: CrawlRows;
  private readonly cards: CardWriter;
  private readonly labels: { heading: string; numbers: Buffer }[];

  constructor(
    file: string,
    private readonly crawlId: number,
  ) {
    this.db = openDatabase(file);
    this.db.pragma(`busy_timeout = ${LOCK_WAIT_MS}`);
    // Without it, macOS leaves a write in the drive's cache.
    this.db.pragma('fullfsync = ON');
    this.optOuts = new OptOutList(new OptOutStore(this.db));
    this.cards = new CardWriter(this.db);
    this.rows = new CrawlRows(this.db, crawlId);
    this.labels = this.rows.all('breakdown_labels');
  }

  /** Unless there is a fault, the entry would survive a power cut when this returns. */
  write(entry: WriterEntry): WriterReply {
    const apply = this.db.transaction(() => {
      for (const { claimed, settled, released } of entry.changes) {
        this.claim(claimed);
        for (const each of settled) this.settle(this.unlessOptedOut(each));
        this.release(released);
      }
      this.report(entry);
      return this.db.value('SELECT pause_requested FROM crawls WHERE id = ?', this.crawlId) === 1;
    });
    try {
      return { fault: null, isPauseRequested: apply.immediate() };
    } catch (error) {
      const fault = storageFaultOf(error);
      if (!fault) throw error;
      if (fault === 'disk-full') this.tryToEmptyLog();
      return { fault };
    }
  }

  close(): void {
    this.tryToEmptyLog();
    this.db.close();
  }

  /** The write-ahead log's successive totals would hint at single results. */
  private tryToEmptyLog(): void {
    try {
      emptyLog(this.db);
    } catch {
      // A full disk or another reader leaves it for the next checkpoint.
    }
  }

  /** An opt-out can arrive between a card's response and its storing. */
  private unlessOptedOut({ target, result }: Settled): Settled {
    const isWithdrawn = typeof result !== 'string' && result.card && this.optOuts.covering(target.name);
    return { target, result: isWithdrawn ? { outcome: 'opted-out', detail: null } : result };
  }

  /** Targets are claimed out of order. All before `next_position` are claimed, but for the released positions. */
  private claim(targets: readonly Target[]): void {
    if (targets.length === 0) return;
    this.addClaims(targets, 1);
    const positions = new Set(targets.map(({ position }) => position));
    const next = this.db.value('SELECT next_position FROM crawls WHERE id = ?', this.crawlId) as number;
    const last = Math.max(...positions);
    for (const position of positions) {
      this.rows.run('INSERT OR IGNORE INTO unchecked_positions VALUES (:crawlId, ?)', position);
      if (position < next)
        this.rows.run('DELETE FROM released_positions WHERE crawl_id = :crawlId AND position = ?', position);
    }
    for (let position = next; position < last; position++) {
      if (!positions.has(position)) this.rows.run(RELEASE_POSITION, position);
    }
    this.db.update('crawls', this.crawlId, { nextPosition: Math.max(next, last + 1) });
  }

  private release(targets: readonly Target[]): void {
    this.addClaims(targets, -1);
    for (const { position } of targets) {
      this.rows.run(RELEASE_POSITION, position);
      this.rows.run(FORGET_POSITION, position);
    }
  }

  private addClaims(targets: readonly Target[], sign: 1 | -1): void {
    for (const [range, inRange] of groupBy(targets, ({ rank }) => rangeOf(rank))) {
      this.rows.run(
        'UPDATE crawl_ranges SET claimed = claimed + ? WHERE crawl_id = :crawlId AND rank_range = ?',
        sign * inRange.length,
        range,
      );
    }
  }

  private settle({ target, result }: Settled): void {
    const { rows } = this;
    const range = rangeOf(target.rank);
    if (typeof result === 'string') return rows.addUnprocessed(range, result, 1);
    const { outcome, card, isInconclusive } = result;
    const detail = result.detail ?? '';
    const visibility = visibilityOf(result);
    rows.count('totals', [range, outcome, detail]);
    rows.run(FORGET_POSITION, target.position);
    if (isInconclusive) rows.count('inconclusive_totals', [range]);
    const flags = [card, result.isChallenged, visibility === 'couldNotSee'];
    rows.run(COUNT_CDN, result.cdn ?? '', ...flags.map((flag) => (flag ? 1 : 0)));
    const site = siteOf(target.name);
    rows.run(COUNT_FATE, outcome, detail, isInconclusive ? 1 : 0, site, `www.${site}`);
    if (result.leadsOffSite)
      rows.run('UPDATE crawls SET redirected_off_site = redirected_off_site + 1 WHERE id = :crawlId');
    const increments = COUNTED_BY_LABEL.map((each) => Number(each === visibility));
    for (const { heading, numbers } of this.labels)
      rows.run(COUNT_LABEL, ...increments, heading, numbers.readUInt16LE(2 * target.position));
    if (card) this.cards.addFound(this.crawlId, target.rank, target.name, card);
  }

  private report({ interruptions, conditions, state, live }: WriterEntry): void {
    const now = new Date().toISOString();
    this.rows.run(NOTE_CRAWL_RUN, now, conditions.load?.requests ?? null);
    for (const { kind, startedAt, endedAt } of interruptions)
      this.rows.run(NOTE_INTERRUPTION, startedAt, kind, endedAt);
    const finishedAt = state === 'finished' ? now : null;
    this.db.update('crawls', this.crawlId, { state, live, updatedAt: now, finishedAt });
    this.rows.run(
      'UPDATE crawl_runs SET conditions = ?, ended_at = ? WHERE id = (SELECT max(id) FROM crawl_runs WHERE crawl_id = :crawlId)',
      JSON.stringify(conditions),
      state === 'running' ? null : now,
    );
  }
}
