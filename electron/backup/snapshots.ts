import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { DataFolder } from '../store/data-folder';
import { openDatabase } from '../store/database';
import { scrub, wipeRemnants } from '../store/scrub';
import type { Tombstone } from '../store/tombstones';
import type { Database } from '../store/sqlite';
import {
  DATABASE_ENTRY,
  MANIFEST_ENTRY,
  isBackedUp,
  readArchive,
  writeArchive,
  type BackupFiles,
} from './archive';

const SCRATCH_PREFIX = 'scratch-';
const ZIP_NAME_OFFSET = 30;

/** Copies of the database stay inside the data folder, where a later removal finds any that a crash left. */
export function withScratchFile<T>({ root }: DataFolder, work: (file: string) => T): T {
  const folder = mkdtempSync(join(root, SCRATCH_PREFIX));
  try {
    return work(join(folder, DATABASE_ENTRY));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A running crawl goes on writing: the copy is of one moment. */
export function takeBackup(folder: DataFolder, db: Database, path: string): void {
  const createdAt = new Date().toISOString();
  const files: BackupFiles = {};
  files[DATABASE_ENTRY] = withScratchFile(folder, (file) => {
    db.prepare('VACUUM INTO ?').run(file);
    return readFileSync(file);
  });
  const lists = db
    .prepare<[], string>(
      `SELECT 'lists/' || value || '.csv' FROM crawls, json_each(list) WHERE key IN ('populationSha256', 'seedsSha256')`,
    )
    .pluck()
    .all();
  const keys = existsSync(folder.keys) ? readdirSync(folder.keys).map((name) => `keys/${name}`) : [];
  for (const name of [...lists, ...keys]) {
    if (isBackedUp(name) && existsSync(join(folder.root, name)))
      files[name] ??= readFileSync(join(folder.root, name));
  }
  mkdirSync(dirname(path), { recursive: true });
  writeArchive(path, files, createdAt);
}

/** Every backup in the data folder, whatever it is called. The demo's folder is another's. */
export function findBackups({ root }: DataFolder): string[] {
  const walk = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return path === join(root, 'demo') ? [] : walk(path);
      // Opening and closing one of SQLite's own files would drop this process's locks on it.
      return entry.isFile() &&
        !/^(canvass\.db(-\w+)?|\w+\.lock.*)$/.test(entry.name) &&
        beginsWithManifest(path)
        ? [path]
        : [];
    });
  return walk(root).sort().reverse();
}

function beginsWithManifest(path: string): boolean {
  const name = Buffer.alloc(MANIFEST_ENTRY.length);
  const file = openSync(path, 'r');
  readSync(file, name, 0, name.length, ZIP_NAME_OFFSET);
  closeSync(file);
  return name.toString() === MANIFEST_ENTRY;
}

/** The backup also learns of the removal, so that it honours it wherever it is restored. */
export function scrubBackup(folder: DataFolder, path: string, tombstone: Tombstone): void {
  const { files, createdAt } = readArchive(path);
  files[DATABASE_ENTRY] = withScratchFile(folder, (file) => {
    writeFileSync(file, files[DATABASE_ENTRY] ?? '');
    const db = openDatabase(file);
    try {
      db.transaction(() => scrub(db, [tombstone]))();
      wipeRemnants(db);
    } finally {
      db.close();
    }
    return readFileSync(file);
  });
  writeArchive(path, files, createdAt);
}

export function deleteLeftScratch({ root }: DataFolder): void {
  for (const name of readdirSync(root))
    if (name.startsWith(SCRATCH_PREFIX)) rmSync(join(root, name), { recursive: true, force: true });
}
