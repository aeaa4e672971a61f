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
import { dirname, join, relative, sep } from 'node:path';
import { Problem } from '../../shared/basics/errors';
import { replaceFile } from '../base/replace-file';
import { DATABASE_NAME, FORWARDING_NOTE, followMoves } from '../store/data-folder';
import { openDatabase } from '../store/database';
import { createPrivately, storageFaultOf } from '../store/sqlite';
import { isBackedUp } from './archive';
import { findBackups } from './find-backups';
import type { Upkeep } from './upkeep';

/**
 * Moves the data to a folder that has none. The old folder stays in use until the note that forwards to the new one
 * is written, so a move that is cut off leaves one whole folder in use. The user's own files stay where they are.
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
  const isLinked = lstatSync(folder.backups, { throwIfNoEntry: false })?.isSymbolicLink();
  const stored = ['lists', 'keys'].flatMap((part) =>
    existsSync(join(folder.root, part))
      ? readdirSync(join(folder.root, part)).map((name) => `${part}/${name}`)
      : [],
  );
  const backups = findBackups(folder).backups.filter(
    (path) => !(isLinked && path.startsWith(folder.backups + sep)),
  );
  const paths = [
    ...stored.filter(isBackedUp),
    ...(isLinked ? ['backups'] : []),
    ...backups.map((path) => relative(folder.root, path)),
  ];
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
  followMoves(folder.root);
  for (const path of paths) rmSync(join(folder.root, path), { force: true });
  for (const part of [folder.lists, folder.keys, folder.backups])
    if (existsSync(part) && readdirSync(part).length === 0) rmdirSync(part);
}
