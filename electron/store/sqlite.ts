import type Sqlite from 'better-sqlite3';
import { closeSync, existsSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Problem, codeOf, describeFileFault, messageOf, unavailable } from '../../shared/basics/errors';
import type { TableSchema } from '../../shared/reports/reports';
import { Queries } from './queries';

export type Database = Sqlite.Database & Queries;

export const READ_ONLY =
  'The data folder is read-only, so nothing in it can be changed. Work on a copy of it.';

/** better-sqlite3 13 serves Node 22 and later, and Electron, but crashes Node 20. */
const DRIVER = parseInt(process.versions.node) >= 22 ? 'better-sqlite3' : 'better-sqlite3-node20';

/** Opens a file, or a copy in memory of the given bytes. */
export function openSqlite(source: string | Uint8Array, options: Sqlite.Options = {}): Database {
  const Driver = createRequire(join(import.meta.dirname, 'sqlite.js'))(DRIVER) as typeof Sqlite;
  const db = new Driver(typeof source === 'string' ? source : Buffer.from(source), options);
  return Object.assign(db, new Queries(db));
}

/** SQLite would let every user of the machine read a new file. Its log and its index take the file's mode. */
export function createPrivately(file: string): void {
  // Closing a file that is open here would drop this process's locks on it.
  if (file !== ':memory:' && !existsSync(file)) closeSync(openSync(file, 'a', 0o600));
}

export type StorageFault = 'database-locked' | 'disk-full';

export function storageFaultOf(error: unknown): StorageFault | null {
  const code = codeOf(error);
  if (/^SQLITE_(BUSY|LOCKED)/.test(code)) return 'database-locked';
  return /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE|FSYNC)|ENOSPC|EDQUOT|EFBIG)$/.test(code)
    ? 'disk-full'
    : null;
}

/** Turns the failures that a user can fix into problems that say how. Anything else is a bug, and gives null. */
export function asProblem(error: unknown): Problem | null {
  if (error instanceof Problem) return error;
  const [code, fault] = [codeOf(error), storageFaultOf(error)];
  if (fault === 'database-locked')
    return new Problem('busy', 'Another program has locked the database. Close it and try again.');
  if (fault === 'disk-full') return unavailable('The disk is full. Free some space and try again.');
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) {
    return unavailable(
      `The database is damaged (${messageOf(error)}). Restore a backup into a new data folder.`,
    );
  }
  if (/^(SQLITE_IOERR|EIO$)/.test(code))
    return unavailable(
      `The disk could not be read or written (${code}). Check that the data folder's drive is connected and healthy, and try again.`,
    );
  if (code.startsWith('SQLITE_READONLY')) return unavailable(READ_ONLY);
  const isFileError =
    /^(EACCES|EPERM|EROFS|ENOENT|ENOTDIR|EISDIR|EEXIST|ENAMETOOLONG|EMFILE|SQLITE_CANTOPEN)$/.test(code);
  return isFileError ? unavailable(describeFileFault(error) ?? messageOf(error)) : null;
}

export function columnsOf(db: Database, table: string): string[] {
  return db.values('SELECT name FROM pragma_table_info(?)', table);
}

export function schemaOf(db: Database): TableSchema[] {
  const sql = `SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' ORDER BY name`;
  return db.values<string>(sql).map((name) => ({
    name,
    columns: db.rows('SELECT name, type FROM pragma_table_info(?)', name),
  }));
}

/** Closes the database as soon as `work` returns. */
export function closingAfter<Result>(db: Database, work: (db: Database) => Result): Result {
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** One transaction that holds the write lock from its start. A dry run rolls it back. */
export function inTransaction<Result>(db: Database, work: () => Result, isDryRun = false): Result {
  if (!isDryRun) return db.transaction(work).immediate();
  db.exec('BEGIN IMMEDIATE');
  try {
    return work();
  } finally {
    if (db.inTransaction) db.exec('ROLLBACK');
  }
}

export function copyDatabase(db: Database, file: string): void {
  db.run('VACUUM INTO ?', file);
}

const CHECKPOINT_PATIENCE_MS = 30_000;
const RETRY_MS = 10;

/** Moves the log into the database and truncates it. False if a reader or a writer kept it. This blocks the thread. */
export function emptyLog(db: Database): boolean {
  for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
    const [{ busy, log }] = db.pragma('main.wal_checkpoint(TRUNCATE)') as [{ busy: number; log: number }];
    // Any write to a long log starts a checkpoint. SQLite waits for readers and writers, but not for that.
    const isBehindCheckpoint = busy === 1 && log === -1;
    if (!isBehindCheckpoint || waitedMs >= CHECKPOINT_PATIENCE_MS) return busy === 0;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
}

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

export function requireIntact(db: Database): void {
  const verdict = db.pragma('integrity_check(1)', { simple: true });
  if (verdict !== 'ok') throw new Error(String(verdict));
}
