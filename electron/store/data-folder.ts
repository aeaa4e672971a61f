import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { replaceFile } from '../base/replace-file';

export interface DataFolder {
  root: string;
  database: string;
  crawlLock: string;
  visitsLock: string;
  upkeepLock: string;
  scratch: string;
  lists: string;
  keys: string;
  backups: string;
}

const PATHS = envPaths('canvass', { suffix: '' });
const POINTER = join(PATHS.config, 'data-folder.txt');

/** The desktop app and the command line share it. */
export function defaultDataDir(): string {
  return (
    process.env.CANVASS_DATA_DIR ||
    (existsSync(POINTER) && readFileSync(POINTER, 'utf8').trim()) ||
    PATHS.data
  );
}

export function setDefaultDataDir(dir: string): void {
  mkdirSync(PATHS.config, { recursive: true });
  replaceFile(POINTER, `${dir}\n`);
}

export function openDataFolder(dir: string): DataFolder {
  const root = resolve(dir);
  const lists = join(root, 'lists');
  // Apart, so that an error names the folder that was chosen.
  mkdirSync(root, { recursive: true, mode: 0o700 });
  mkdirSync(lists, { recursive: true, mode: 0o700 });
  return {
    root,
    database: join(root, 'canvass.db'),
    crawlLock: join(root, 'crawl.lock'),
    visitsLock: join(root, 'visits.lock'),
    upkeepLock: join(root, 'upkeep.lock'),
    scratch: join(root, '.canvass-scratch'),
    lists,
    keys: join(root, 'keys'),
    backups: join(root, 'backups'),
  };
}
