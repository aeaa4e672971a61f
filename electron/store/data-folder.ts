import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Problem } from '../../shared/basics/errors';
import { deletePath } from '../base/delete-path';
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
/** An earlier release left it in a folder whose data it had moved, with the new path. */
const FORWARDING_NOTE = 'canvass-moved-to.txt';

/** A folder that once held the data, and no longer does. Starting an empty one would lose the opt-outs. */
export class MissingFolder extends Problem {
  constructor(
    readonly path: string,
    message: string,
    readonly movedTo?: string,
  ) {
    super('not-found', message);
  }
}

/** The data may be in both places, and two folders with one identity would send sites the same requests twice. */
export function refuseIfMoved(root: string): void {
  const note = join(root, FORWARDING_NOTE);
  if (!existsSync(note)) return;
  const movedTo = readFileSync(note, 'utf8').trim();
  throw new MissingFolder(
    root,
    `The data in ${root} was moved to ${movedTo}. Use that folder, with --data-dir or CANVASS_DATA_DIR.`,
    movedTo,
  );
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
  const root = resolve(dir);
  refuseIfMoved(root);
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
  if (standIn) deletePath(standIn);
}

export function requireWritable({ standIn }: DataFolder): void {
  if (standIn) throw new Problem('unavailable', READ_ONLY);
}
