import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf } from '../../shared/basics/errors';

/** For a path that is saved, and so must mean the same wherever Canvass is next started. */
export function absolutePath(typed: string): string {
  return resolve(typed.replace(/^~(?=$|[\\/])/, homedir));
}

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

/**
 * A full disk or a kill leaves the earlier file intact. Its links and its permissions are kept.
 * write-file-atomic and atomically are not used: both miss a short write, and put the truncated file in place.
 */
export function replaceFile(path: string, content: string | Uint8Array, newMode?: number): void {
  const earlier = statSync(path, { throwIfNoEntry: false });
  // A pipe or a device has nothing to lose, and must stay what it is.
  if (earlier && !earlier.isFile()) return writeFileSync(path, content);
  const target = earlier ? realpathSync(path) : path;
  const draft = join(dirname(target), `${randomUUID()}.part`);
  try {
    if (earlier) accessSync(target, constants.W_OK);
    writeFileSync(draft, content, { mode: earlier?.mode ?? newMode, flush: true });
    if (earlier) chmodSync(draft, earlier.mode);
    renameSync(draft, target);
  } catch (error) {
    deletePath(draft);
    // The user has never heard of the draft.
    throw Object.assign(error as Error, { path });
  }
}

/** Reads a whole body, or returns null as soon as it is over the limit. */
export async function readWithin(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > maxBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
