import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  rmdirSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Problem } from '../../shared/basics/errors';
import { replaceFile } from '../base/replace-file';
import { DATABASE_NAME, FORWARDING_NOTE, type DataFolder } from '../store/data-folder';
import { openDatabase } from '../store/database';
import { createPrivately, storageFaultOf } from '../store/sqlite';
import { isBackedUp } from './entries';
import { findBackups } from './find-backups';
import type { Upkeep } from './upkeep';

/**
 * Moves the data to a folder that has none. The old folder stays in use until its database is deleted, last of all,
 * so a move that is cut off leaves one whole folder in use. The user's own files stay, and a link moves as a link.
 */
export function moveFolder({ folder, db, scratch }: Upkeep, target: string): void {
  const database = join(target, DATABASE_NAME);
  if (existsSync(database))
    throw new Problem('bad-input', `${target} holds Canvass data already, so nothing was moved.`);
  try {
    // The lock lasts until this connection closes, so nobody can write to what is being left behind.
    db.exec('PRAGMA busy_timeout = 2000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT');
  } catch (error) {
    if (storageFaultOf(error) !== 'database-locked') throw error;
    throw new Problem('busy', 'Another program has the data folder open. Close it, and try again.');
  }
  const paths = pathsToMove(folder);
  rmSync(join(target, FORWARDING_NOTE), { force: true });
  mkdirSync(target, { recursive: true, mode: 0o700 });
  for (const path of paths) {
    mkdirSync(dirname(join(target, path)), { recursive: true, mode: 0o700 });
    cpSync(join(folder.root, path), join(target, path), { preserveTimestamps: true, recursive: true });
  }
  const draft = scratch.draftFor(database);
  createPrivately(draft);
  db.prepare('VACUUM INTO ?').run(draft);
  // Without a last place, the new folder is not taken for a copy.
  openDatabase(draft).exec('UPDATE this_machine SET place = NULL').close();
  renameSync(draft, database);
  replaceFile(join(folder.root, FORWARDING_NOTE), `${target}\n`);

  db.close();
  rmSync(folder.database);
  for (const path of paths) rmSync(join(folder.root, path), { force: true });
  for (const part of [folder.lists, folder.keys, folder.backups])
    if (existsSync(part) && readdirSync(part).length === 0) rmdirSync(part);
}

/** Relative to the data folder. Stray copies of the database go along, so that a removal still names them. */
function pathsToMove(folder: DataFolder): string[] {
  const { root } = folder;
  const stored = ['lists', 'keys'].flatMap((part) =>
    existsSync(join(root, part)) ? readdirSync(join(root, part)).map((name) => `${part}/${name}`) : [],
  );
  const copies = Object.values(findBackups(folder)).flat() as string[];
  const linkAbove = (path: string): string | undefined =>
    path === '.' ? undefined : (linkAbove(dirname(path)) ?? (isLink(join(root, path)) ? path : undefined));
  const paths = [...stored.filter(isBackedUp), ...copies.map((path) => relative(root, path))];
  return [...new Set([...paths.map((path) => linkAbove(path) ?? path), linkAbove('backups') ?? []].flat())];
}

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}
