import { messageOf } from '../../shared/basics/errors';
import { openSqlite, storageFaultOf } from './sqlite';

/** Gives `ok`, a storage fault, or SQLite's account of the damage. It reads every page. */
export function healthOf(file: string): string {
  const db = openSqlite(file, { timeout: 2_000, fileMustExist: true });
  try {
    db.exec('BEGIN IMMEDIATE; ROLLBACK');
    return String(db.pragma('quick_check(1)', { simple: true }));
  } catch (error) {
    return storageFaultOf(error) ?? messageOf(error);
  } finally {
    db.close();
  }
}
