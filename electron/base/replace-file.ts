import { randomUUID } from 'node:crypto';
import { accessSync, chmodSync, constants, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deletePath } from './delete-path';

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
