import { createPrivately, openSqlite, storageFaultOf } from './sqlite';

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
