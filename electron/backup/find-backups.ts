import { closeSync, openSync, readSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { codeOf } from '../../shared/basics/errors';
import type { DataFolder } from '../store/data-folder';

interface Copies {
  backups: string[];
  /** What may hold a copy of the data, and cannot be cleared: a sync tool's copy of the database, or something out of reach. */
  others: string[];
}

/** A backup is recognised by its first entry. */
export const MANIFEST_ENTRY = 'canvass-backup.json';
const ZIP_NAME_OFFSET = 30;
/** Opening and closing one of SQLite's own files would drop this process's locks on it. */
const SQLITE_FILE = /^(canvass\.db(-\w+)?|\w+\.lock.*)$/;
/** As sync tools and people name copies, and as iCloud names a file that it has taken off the disk. */
const DATABASE_COPY = /^canvass.*\.db\b/i;
const OFFLOADED = /\.zip\.icloud$/;

/** Every backup in the data folder, whatever it is called, and wherever `backups/` links to. The demo's folder is another's. */
export function findBackups({ root, scratch, backups }: DataFolder): Copies {
  const found: Copies = { backups: [], others: [] };
  const seen = new Set<string>();
  function visit(path: string, name: string, folder: string): void {
    const real = realpathSync(path);
    if (seen.has(real) || [scratch, join(root, 'demo')].includes(path)) return;
    seen.add(real);
    const stats = statSync(path);
    if (stats.isDirectory()) walk(path);
    else if (!stats.isFile() || (folder === root && SQLITE_FILE.test(name))) return;
    else if ((DATABASE_COPY.test(name) && !name.endsWith('-shm')) || OFFLOADED.test(name))
      found.others.push(path);
    else if (beginsWithManifest(path)) found.backups.push(path);
  }
  function walk(folder: string): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const isAmongBackups = (path + sep).startsWith(backups + sep);
      try {
        if (isAmongBackups || !entry.isSymbolicLink()) visit(path, entry.name, folder);
      } catch (error) {
        // A file that has just gone is another process's draft. A link that leads nowhere may be to a drive that is disconnected.
        if (isAmongBackups && (entry.isSymbolicLink() || codeOf(error) !== 'ENOENT')) found.others.push(path);
      }
    }
  }
  seen.add(realpathSync(root));
  walk(root);
  found.backups.sort().reverse();
  return found;
}

function beginsWithManifest(path: string): boolean {
  const name = Buffer.alloc(MANIFEST_ENTRY.length);
  const file = openSync(path, 'r');
  readSync(file, name, 0, name.length, ZIP_NAME_OFFSET);
  closeSync(file);
  return name.toString() === MANIFEST_ENTRY;
}
