import { open, type FileHandle } from 'node:fs/promises';
import type { Statement } from 'better-sqlite3';
import { groupBy } from '../../shared/collections';
import type { CrawlState, Interruption, LiveStatus } from '../../shared/crawls';
import { rangeOf } from '../../shared/ranges';
import type { DomainResult } from '../census/classify';
import { cardWriter, type CardWriter } from './card-writer';
import { openDatabase } from './database';
import type { Database } from './sqlite';

export interface Seed {
  /** Its line in the stored seed list, from 0. */
  position: number;
  rank: number;
  name: string;
}

export interface Settled {
  seed: Seed;
  result: DomainResult | 'unprocessed';
}

/** All of it is written, or none. */
export interface LedgerEntry {
  claimed: readonly Seed[];
  settled: readonly Settled[];
  released: readonly Seed[];
  interruptions: readonly Interruption[];
  state: CrawlState;
  live: LiveStatus | null;
}

/**
 * A running crawl's writes. It has a connection of its own that waits neither for a lock nor for the
 * disk, since the event loop that it runs on also times the sites.
 */
export class CrawlLedger {
  private readonly statements = new Map<string, Statement>();
  private readonly writeCard: CardWriter;

  private constructor(
    private readonly db: Database,
    private readonly log: FileHandle,
    private readonly crawlId: number,
  ) {
    this.writeCard = cardWriter(db);
  }

  static async open(file: string, crawlId: number): Promise<CrawlLedger> {
    const db = openDatabase(file);
    db.pragma('busy_timeout = 0');
    db.pragma('synchronous = NORMAL');
    return new CrawlLedger(db, await open(`${file}-wal`, 'r+'), crawlId);
  }

  /** `vet` has the last word on each result, under the write lock. */
  write(entry: LedgerEntry, vet: (settled: readonly Settled[]) => readonly Settled[]): void {
    const apply = this.db.transaction(() => {
      this.claim(entry.claimed);
      this.settle(vet(entry.settled));
      this.release(entry.released);
      this.report(entry);
    });
    apply.immediate();
  }

  /** Resolves when all that was written would survive a power cut. The wait is off the event loop. */
  sync(): Promise<void> {
    return this.log.sync();
  }

  isPauseRequested(): boolean {
    return this.prepared('SELECT pause_requested FROM crawls WHERE id = ?').pluck().get(this.crawlId) === 1;
  }

  /** Empties the write-ahead log, whose successive totals would hint at single results. Best effort. */
  tidy(): void {
    try {
      this.db.pragma('wal_checkpoint(TRUNCATE)');
    } catch {
      // A full disk or another reader leaves it for the next checkpoint.
    }
  }

  async close(): Promise<void> {
    this.tidy();
    await this.log.close();
    this.db.close();
  }

  private claim(seeds: readonly Seed[]): void {
    const last = seeds.at(-1);
    if (!last) return;
    this.addClaims(seeds, 1);
    this.run(
      'UPDATE crawls SET next_position = max(next_position, ?) WHERE id = ?',
      last.position + 1,
      this.crawlId,
    );
    // Seeds are claimed in order, those that were given back first.
    this.run(
      'DELETE FROM released_positions WHERE crawl_id = ? AND position <= ?',
      this.crawlId,
      last.position,
    );
  }

  private release(seeds: readonly Seed[]): void {
    this.addClaims(seeds, -1);
    for (const { position } of seeds)
      this.run('INSERT INTO released_positions VALUES (?, ?)', this.crawlId, position);
  }

  private addClaims(seeds: readonly Seed[], sign: 1 | -1): void {
    for (const [range, inRange] of groupBy(seeds, ({ rank }) => rangeOf(rank))) {
      this.run(
        'UPDATE crawl_ranges SET claimed = claimed + ? WHERE crawl_id = ? AND rank_range = ?',
        sign * inRange.length,
        this.crawlId,
        range,
      );
    }
  }

  private settle(settled: readonly Settled[]): void {
    for (const { seed, result } of settled) {
      const range = rangeOf(seed.rank);
      if (result === 'unprocessed') {
        this.run(
          'UPDATE crawl_ranges SET unprocessed = unprocessed + 1 WHERE crawl_id = ? AND rank_range = ?',
          this.crawlId,
          range,
        );
        continue;
      }
      this.run(
        'INSERT INTO totals VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1',
        this.crawlId,
        range,
        result.outcome,
        result.detail ?? '',
      );
      if (result.card) this.writeCard(this.crawlId, seed.rank, seed.name, result.card);
    }
  }

  private report({ interruptions, state, live }: LedgerEntry): void {
    const now = new Date().toISOString();
    for (const { kind, startedAt, endedAt } of interruptions) {
      this.run(
        'INSERT OR REPLACE INTO interruptions VALUES (?, ?, ?, ?)',
        this.crawlId,
        startedAt,
        kind,
        endedAt,
      );
    }
    this.run(
      'UPDATE crawls SET state = ?, live = ?, updated_at = ?, finished_at = ? WHERE id = ?',
      state,
      live && JSON.stringify(live),
      now,
      state === 'finished' ? now : null,
      this.crawlId,
    );
    if (state !== 'running')
      this.run(
        'UPDATE crawl_runs SET ended_at = ? WHERE crawl_id = ? AND ended_at IS NULL',
        now,
        this.crawlId,
      );
  }

  private run(sql: string, ...values: unknown[]): void {
    this.prepared(sql).run(...values);
  }

  private prepared(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
