import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Problem } from '../../shared/basics/errors';
import { READ_ONLY } from './sqlite';

export interface DataFolder {
  root: string;
  database: string;
  crawlLock: string;
  visitsLock: string;
  visitPaces: string;
  /** Where each `canvass browser` that is running tells consoles how to reach it. */
  browsers: string;
  upkeepLock: string;
  scratch: string;
  lists: string;
  keys: string;
  backups: string;
  /** Set if the folder is read-only. The database is then a copy in this temporary folder, as are the locks. */
  standIn: string | null;
}

export const DATABASE_NAME = 'canvass.db';
/** Left where the data was, with the path of the folder that it was moved to. */
export const FORWARDING_NOTE = 'canvass-moved-to.txt';

const MOST_MOVES = 20;

/** A folder that once held the data, and no longer does. Starting an empty one would lose the opt-outs. */
export class MissingFolder extends Problem {
  constructor(
    readonly path: string,
    pointer: string,
  ) {
    super(
      'not-found',
      `The data folder ${path} is missing. Connect its drive and try again, or give another with --data-dir. To stop using it, delete ${pointer}.`,
    );
  }
}

/** The folder whose path a file holds, or null if there is no such file. */
export function folderNamedIn(pointer: string): string | null {
  const dir = existsSync(pointer) && readFileSync(pointer, 'utf8').trim();
  if (!dir) return null;
  if (![DATABASE_NAME, FORWARDING_NOTE].some((name) => existsSync(join(dir, name))))
    throw new MissingFolder(dir, pointer);
  return dir;
}

/** Where the data that was in `dir` is now. A folder that has a database is in use, whatever note it holds. */
export function followMoves(dir: string): string {
  let root = resolve(dir);
  for (let moves = 0; moves < MOST_MOVES && !existsSync(join(root, DATABASE_NAME)); moves++) {
    const next = folderNamedIn(join(root, FORWARDING_NOTE));
    if (next === null) break;
    root = next;
  }
  return root;
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** SQLite needs to write beside a database even to read it, and an older one must be upgraded. */
function copyForReading(database: string): string {
  const standIn = mkdtempSync(join(tmpdir(), 'canvass-read-only-'));
  for (const suffix of ['', '-wal'].filter((each) => existsSync(database + each))) {
    copyFileSync(database + suffix, join(standIn, DATABASE_NAME + suffix));
    chmodSync(join(standIn, DATABASE_NAME + suffix), 0o600);
  }
  return standIn;
}

export function openDataFolder(dir: string): DataFolder {
  const root = followMoves(dir);
  const [lists, database] = [join(root, 'lists'), join(root, DATABASE_NAME)];
  const standIn =
    existsSync(database) && ![root, database].every(isWritable) ? copyForReading(database) : null;
  // Apart, so that an error names the folder that was chosen.
  for (const folder of standIn ? [] : [root, lists]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const inWritable = (name: string): string => join(standIn ?? root, name);
  return {
    root,
    standIn,
    database: inWritable(DATABASE_NAME),
    crawlLock: inWritable('crawl.lock'),
    visitsLock: inWritable('visits.lock'),
    visitPaces: inWritable('visit-paces.db'),
    browsers: inWritable('browsers'),
    upkeepLock: inWritable('upkeep.lock'),
    scratch: inWritable('.canvass-scratch'),
    lists,
    keys: join(root, 'keys'),
    backups: join(root, 'backups'),
  };
}

export function closeDataFolder({ standIn }: DataFolder): void {
  if (standIn) rmSync(standIn, { recursive: true, force: true });
}

export function requireWritable({ standIn }: DataFolder): void {
  if (standIn) throw new Problem('unavailable', READ_ONLY);
}
