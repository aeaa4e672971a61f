import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { replaceFile } from '../base/replace-file';
import { DATABASE_NAME, MissingFolder, refuseIfMoved } from './data-folder';

const PATHS = envPaths('canvass', { suffix: '' });
const POINTER = join(PATHS.config, 'data-folder.txt');

/** The desktop app and the command line share it. */
export function defaultDataDir(): string {
  const chosen = process.env.CANVASS_DATA_DIR
    ? ''
    : existsSync(POINTER) && readFileSync(POINTER, 'utf8').trim();
  const dir = process.env.CANVASS_DATA_DIR || chosen || PATHS.data;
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
