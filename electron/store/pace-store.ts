import { sha256Of } from '../base/hashes';
import { createPrivately, inTransaction, openSqlite, type Database } from './sqlite';

/**
 * Each origin's recent load, shared by the processes on one data folder, under a hash of the origin. It is a file
 * apart from the database, so that a request's turn never waits for a crawl's or a removal's writes.
 */
export class PaceStore {
  private readonly db: Database;

  constructor(file: string) {
    createPrivately(file);
    this.db = openSqlite(file);
    this.db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
      CREATE TABLE IF NOT EXISTS paces (origin_hash TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT`);
  }

  /** No other process can come between the reading and the writing. */
  update(origin: string, change: (state: string | undefined) => string): void {
    const key = sha256Of(origin);
    inTransaction(this.db, () => {
      const state = this.db.value<string>('SELECT state FROM paces WHERE origin_hash = ?', key);
      const changed = change(state);
      if (changed !== state) this.db.run('INSERT OR REPLACE INTO paces VALUES (?, ?)', key, changed);
    });
  }

  forget(isStale: (state: string) => boolean): void {
    this.db.function('is_stale', (state) => Number(isStale(String(state))));
    this.db.exec('DELETE FROM paces WHERE is_stale(state)');
  }

  close(): void {
    this.db.close();
  }
}
