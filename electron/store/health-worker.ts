import { messageOf } from '../../shared/errors';
import { serveWorker } from '../threads';
import { openSqlite, storageFaultOf } from './sqlite';

/** Gives `ok`, a storage fault, or SQLite's account of the damage. It reads every page, hence the thread. */
void serveWorker((file: string): string => {
  const db = openSqlite(file, { timeout: 2_000, fileMustExist: true });
  try {
    db.exec('BEGIN IMMEDIATE; ROLLBACK');
    return String(db.pragma('quick_check(1)', { simple: true }));
  } catch (error) {
    return storageFaultOf(error) ?? messageOf(error);
  } finally {
    db.close();
  }
});
