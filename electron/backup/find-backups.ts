import { closeSync, openSync, readSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../shared/basics/errors';
import type { DataFolder } from '../store/data-folder';
import { MANIFEST_ENTRY } from './archive';

const ZIP_NAME_OFFSET = 30;
/** Opening and closing one of SQLite's own files would drop this process's locks on it. */
const SQLITE_FILE = /^(canvass\.db(-\w+)?|\w+\.lock.*)$/;

/** Every backup in the data folder, whatever it is called. The demo's folder is another's. */
export function findBackups({ root, scratch }: DataFolder): string[] {
  const walk = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      try {
        if (entry.isDirectory()) return [scratch, join(root, 'demo')].includes(path) ? [] : walk(path);
        return entry.isFile() && !SQLITE_FILE.test(entry.name) && beginsWithManifest(path) ? [path] : [];
      } catch (error) {
        // Another process has just renamed its draft.
        if (codeOf(error) === 'ENOENT') return [];
        throw error;
      }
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
