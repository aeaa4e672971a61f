import { createReadStream, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Problem, unreadableFile } from '../../shared/errors';
import { formatBytes } from '../../shared/format';
import { readWithin } from '../net/read-within';
import { plainLines } from './terminal';

/** A file, or standard input for `-`. It stops reading as soon as it is over the limit. */
export async function readInput(path: string, maxBytes: number): Promise<Buffer> {
  const bytes = await readWithin(path === '-' ? process.stdin : createReadStream(path), maxBytes).catch(
    (error: unknown) => {
      throw unreadableFile(path, error);
    },
  );
  if (!bytes) throw new Problem('bad-input', `${path} is over the limit of ${formatBytes(maxBytes)}.`);
  return bytes;
}

/** Returns the paths that it wrote. */
export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): string[] {
  return Object.entries(files).map(([name, content]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  });
}

/** Exact for a file or a pipe, and made harmless for a terminal. */
export function printData(text: string): void {
  process.stdout.write(process.stdout.isTTY ? plainLines(text) : text);
}
