import envPaths from 'env-paths';
import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { mapValues } from '../../shared/basics/collections';
import { Problem, unavailable } from '../../shared/basics/errors';
import { deletePath, replaceFile } from '../base/files';
import { READ_ONLY } from './sqlite';

export const DATABASE_NAME = 'canvass.db';

/** What must be writable even to read a folder. */
const WORKING_FILES = {
  database: DATABASE_NAME,
  crawlLock: 'crawl.lock',
  visitsLock: 'visits.lock',
  visitPaces: 'visit-paces.db',
  /** Where each `canvass browser` that is running tells consoles how to reach it. */
  browsers: 'browsers',
  maintenanceLock: 'upkeep.lock',
  scratch: '.canvass-scratch',
};

export interface DataFolder extends Record<
  'root' | 'lists' | 'keys' | 'backups' | keyof typeof WORKING_FILES,
  string
> {
  /** Set if the folder is read-only. The database is then a copy in this temporary folder, as are the locks. */
  readOnlyCopy: string | null;
}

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
  const readOnlyCopy = mkdtempSync(join(tmpdir(), 'canvass-read-only-'));
  for (const suffix of ['', '-wal'].filter((each) => existsSync(database + each))) {
    copyFileSync(database + suffix, join(readOnlyCopy, DATABASE_NAME + suffix));
    chmodSync(join(readOnlyCopy, DATABASE_NAME + suffix), 0o600);
  }
  return readOnlyCopy;
}

export function openDataFolder(dir: string): DataFolder {
  const root = resolve(dir);
  refuseIfMoved(root);
  const [lists, database] = [join(root, 'lists'), join(root, DATABASE_NAME)];
  const readOnlyCopy =
    existsSync(database) && ![root, database].every(isWritable) ? copyForReading(database) : null;
  // Apart, so that an error names the folder that was chosen.
  for (const folder of readOnlyCopy ? [] : [root, lists]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const working = mapValues(WORKING_FILES, (name) => join(readOnlyCopy ?? root, name));
  return { root, readOnlyCopy, ...working, lists, keys: join(root, 'keys'), backups: join(root, 'backups') };
}

export function closeDataFolder({ readOnlyCopy }: DataFolder): void {
  if (readOnlyCopy) deletePath(readOnlyCopy);
}

export function requireWritable({ readOnlyCopy }: DataFolder): void {
  if (readOnlyCopy) throw unavailable(READ_ONLY);
}

const PATHS = envPaths('canvass', { suffix: '' });
const POINTER = join(PATHS.config, 'data-folder.txt');

/** The desktop app and the command line share it. */
export function defaultDataDir(): string {
  const given = process.env.CANVASS_DATA_DIR;
  const chosen = !given && existsSync(POINTER) && readFileSync(POINTER, 'utf8').trim();
  const dir = given || chosen || PATHS.data;
  refuseIfMoved(dir);
  if (!chosen || existsSync(join(chosen, DATABASE_NAME))) return dir;
  throw new MissingFolder(
    chosen,
    `The data folder ${chosen} is missing. Connect its drive and try again, or give another with --data-dir. To stop using it, delete ${POINTER}.`,
  );
}

export function setDefaultDataDir(dir: string): void {
  mkdirSync(PATHS.config, { recursive: true });
  replaceFile(POINTER, `${dir}\n`);
}
