import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { storedListPath, storedListState } from '../lists/stored-list';
import { CrawlStore } from '../store/crawl-store';
import { DATABASE_NAME } from '../store/data-folder';
import { ifUnlocked } from '../store/locks';
import { closingAfter, copyDatabase, openSqlite } from '../store/sqlite';
import { writeArchive, type BackupFiles } from './archive';
import type { Maintenance } from './scratch';

/** The folder may also hold the user's own keys. */
const OWN_KEY_FILE = /^keys\/(census|agent|agent-id)(\.json|-[\w-]{43}\.pem)$/;

/** A running crawl keeps writing: the copy is of one moment. Returns what had to be left out. */
export function takeBackup({ folder, db, scratch }: Maintenance, path: string): Promise<string[]> {
  const createdAt = new Date().toISOString();
  return scratch.withFolder(async (staging) => {
    const copy = join(staging, DATABASE_NAME);
    // Otherwise a crawl that has crashed would seem to be running, and a restore would write off the rest of its list.
    ifUnlocked(folder.crawlLock, 'shared', () => new CrawlStore(db).settleCrashes());
    copyDatabase(db, copy);
    const files: BackupFiles = { [DATABASE_NAME]: copy };
    const problems: string[] = [];

    const lists = closingAfter(openSqlite(copy, { readonly: true }), (db) => new CrawlStore(db).listHashes());
    for (const sha256 of lists) {
      const file = storedListPath(folder.lists, sha256);
      const state = await storedListState(folder.lists, sha256);
      if (state === 'whole') files[`lists/${sha256}.csv`] = file;
      if (state === 'changed')
        problems.push(
          `The domain list ${file} does not match its hash, and was left out. Restore an earlier backup to get it back.`,
        );
    }
    const keys = existsSync(folder.keys) ? readdirSync(folder.keys).map((name) => `keys/${name}`) : [];
    mkdirSync(join(staging, 'keys'));
    for (const name of keys.filter((path) => OWN_KEY_FILE.test(path))) {
      // Copied, since a rotation could change one between its hashing and its packing.
      files[name] = join(staging, name);
      copyFileSync(join(folder.root, name), files[name]);
    }
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    await writeArchive(path, files, createdAt, scratch);
    return problems;
  });
}
