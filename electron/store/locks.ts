import { createPrivately, openSqlite, storageFaultOf } from './sqlite';
import { Problem } from '../../shared/basics/errors';

export type Release = () => void;

const TAKE = { exclusive: 'BEGIN EXCLUSIVE', shared: 'BEGIN; PRAGMA user_version' };

/** A lock on an empty database, which the system frees however its holder ends. Null if it is not to be had. */
export function tryLock(file: string, mode: keyof typeof TAKE, waitMs = 0): Release | null {
  createPrivately(file);
  const db = openSqlite(file, { timeout: waitMs });
  try {
    db.exec(TAKE[mode]);
    return () => void db.close();
  } catch (error) {
    db.close();
    if (storageFaultOf(error) === 'database-locked') return null;
    throw error;
  }
}

/** Does `work` under the lock, unless another holder has it. */
export function ifUnlocked(file: string, mode: keyof typeof TAKE, work: () => void): void {
  const release = tryLock(file, mode);
  if (!release) return;
  try {
    work();
  } finally {
    release();
  }
}

/** Long enough to ride out another process's test of the lock. */
const WAIT_MS = 300;

/** One crawl at a time in a data folder. */
export class CrawlLock {
  private letGo: Release | null = null;

  constructor(private readonly file: string) {}

  acquire(): void {
    const letGo = this.letGo ? null : tryLock(this.file, 'exclusive', WAIT_MS);
    if (!letGo)
      throw new Problem(
        'busy',
        'A crawl is already running in this data folder. Pause it first.',
        '"canvass status" shows it.',
      );
    this.letGo = letGo;
  }

  release(): void {
    this.letGo?.();
    this.letGo = null;
  }

  isTaken(): boolean {
    const release = this.letGo ? null : tryLock(this.file, 'shared');
    release?.();
    return release === null;
  }
}
