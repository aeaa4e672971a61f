import { Problem } from '../../shared/errors';
import { openSqlite, storageFaultOf, type Database } from './sqlite';

/** One crawl at a time in a data folder. It is a lock on an empty database, which the system frees however its holder ends. */
export class CrawlLock {
  private held: Database | null = null;

  constructor(private readonly file: string) {}

  acquire(): void {
    // The wait rides out another process's glance at the lock.
    const db = this.held ? null : this.open('BEGIN EXCLUSIVE', 300);
    if (!db)
      throw new Problem(
        'busy',
        'A crawl is already running in this data folder. Watch it with "canvass status", or pause it first.',
      );
    this.held = db;
  }

  release(): void {
    this.held?.close();
    this.held = null;
  }

  isTaken(): boolean {
    return this.held !== null || !this.open('PRAGMA user_version', 0)?.close();
  }

  private open(sql: string, timeout: number): Database | null {
    const db = openSqlite(this.file, { timeout });
    try {
      return db.exec(sql);
    } catch (error) {
      db.close();
      if (storageFaultOf(error) === 'database-locked') return null;
      throw error;
    }
  }
}
