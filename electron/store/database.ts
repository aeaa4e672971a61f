import { chmodSync, existsSync, statSync } from 'node:fs';
import { unavailable } from '../../shared/basics/errors';
import { objectIn, parseJson } from '../../shared/basics/json';
import { securitySchemesIn } from '../../shared/cards/declarations';
import { withoutPassword } from '../../shared/probes/trace';
import { sha256Of } from '../base/hashes';
import { removalIn } from './migrations/011-codes';
import { MIGRATIONS } from './migrations';
import { createPrivately, openSqlite, type Database } from './sqlite';

const FIRST_PRIVATE_FORMAT = 10;

/** Opens the database, and brings its format up to date. */
export function openDatabase(file: string): Database {
  createPrivately(file);
  const db = openSqlite(file, { timeout: 5_000 });
  try {
    refuseNewer(db);
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = FULL');
    db.pragma('foreign_keys = ON');
    db.pragma('secure_delete = ON');
    db.pragma('temp_store = MEMORY');
    addFunctions(db);
    if (formatOf(db) < FIRST_PRIVATE_FORMAT) makePrivate(file);
    migrate(db);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** What migrations and restores need beyond SQL. */
export function addFunctions(db: Database): void {
  db.function('sha256', sha256Of);
  db.function('removal_in', removalIn);
  db.function('without_password', withoutPassword);
  // Format 9 made a machine's ID from this.
  db.function('inode', () => (db.memory ? '' : String(statSync(db.name, { bigint: true }).ino)));
  db.function('security_schemes_in', (body: string) =>
    JSON.stringify(securitySchemesIn(objectIn(parseJson(body)))),
  );
}

/** Older formats were created readable by everyone. This is done once, so a choice that the user makes later stands. */
function makePrivate(file: string): void {
  for (const path of [file, `${file}-wal`, `${file}-shm`].filter(existsSync))
    if (statSync(path).uid === process.getuid?.()) chmodSync(path, 0o600);
}

function formatOf(db: Database): number {
  return db.pragma('user_version', { simple: true }) as number;
}

function refuseNewer(db: Database): void {
  if (formatOf(db) <= MIGRATIONS.length) return;
  throw unavailable(
    `${db.name} was written by a newer release of Canvass (format ${formatOf(db)}; this release reads up to ${MIGRATIONS.length}). Upgrade Canvass to open it.`,
  );
}

function migrate(db: Database): void {
  const step = db.transaction(() => {
    // Read again under the write lock: another process may have got there first.
    const format = formatOf(db);
    const sql = MIGRATIONS[format];
    if (sql === undefined) return;
    db.exec(sql);
    db.pragma(`user_version = ${format + 1}`);
  });
  while (formatOf(db) < MIGRATIONS.length) step.immediate();
}

/** SQLite's working copies would otherwise be held in memory, and are as large as the database. */
export function openForMaintenance(file: string): Database {
  const db = openDatabase(file);
  db.pragma('temp_store = FILE');
  return db;
}

/** All that is read through it is of one moment. */
export function openSnapshot(file: string): Database {
  return openSqlite(file, { readonly: true }).exec('BEGIN');
}
