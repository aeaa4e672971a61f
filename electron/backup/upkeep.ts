import type { DataFolder } from '../store/data-folder';
import { openDatabase } from '../store/database';
import type { Database } from '../store/sqlite';
import type { Scratch } from './scratch';

/** What a job works with while it holds the upkeep lock. */
export interface Upkeep {
  folder: DataFolder;
  db: Database;
  scratch: Scratch;
}

/** SQLite's working copies would otherwise be held in memory, and are as large as the database. */
export function openForUpkeep(file: string): Database {
  const db = openDatabase(file);
  db.pragma('temp_store = FILE');
  return db;
}
