import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { replaceFile } from '../base/replace-file';
import { folderNamedIn } from './data-folder';

const PATHS = envPaths('canvass', { suffix: '' });
const POINTER = join(PATHS.config, 'data-folder.txt');

/** The desktop app and the command line share it. */
export function defaultDataDir(): string {
  return process.env.CANVASS_DATA_DIR || (folderNamedIn(POINTER) ?? PATHS.data);
}

export function setDefaultDataDir(dir: string): void {
  mkdirSync(PATHS.config, { recursive: true });
  replaceFile(POINTER, `${dir}\n`);
}
