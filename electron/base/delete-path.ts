import { lstatSync, readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../shared/basics/errors';

/**
 * Deletes a file, a link or a whole folder, if it is there. On Windows, `rmSync` of Node 23 to 24.13.0 silently deletes
 * nothing under a path with non-ASCII letters (nodejs/node 61067), and these calls do not share that fault.
 */
export function deletePath(path: string): void {
  try {
    if (!lstatSync(path).isDirectory()) return unlinkSync(path);
    for (const name of readdirSync(path)) deletePath(join(path, name));
    rmdirSync(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}
