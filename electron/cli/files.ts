import { createReadStream, existsSync, fstatSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { badInput, unreadableFile } from '../../shared/basics/errors';
import { formatBytes } from '../../shared/basics/format';
import { textOf } from '../../shared/basics/text';
import { readWithin, replaceFile } from '../base/files';
import { DATABASE_NAME, type DataFolder } from '../store/data-folder';
import { plain } from './terminal';

/** A file, or standard input for `-`. It stops reading as soon as it is over the limit. */
export async function readInput(path: string, maxBytes: number): Promise<Buffer> {
  const bytes = await readWithin(path === '-' ? process.stdin : createReadStream(path), maxBytes).catch(
    (error: unknown) => {
      throw unreadableFile(path, error);
    },
  );
  if (!bytes) throw badInput(`${path} is over the limit of ${formatBytes(maxBytes)}.`);
  return bytes;
}

export async function readText(path: string, maxBytes: number): Promise<string> {
  return textOf(await readInput(path, maxBytes));
}

/** Returns the paths that it wrote. */
export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): string[] {
  return Object.entries(files).map(([name, content]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, content);
    return path;
  });
}

/** An export replaces an earlier one, and never what Canvass stores. */
export function writeExport(path: string, content: string | Uint8Array, folder: DataFolder): void {
  const { root, lists, keys, backups } = folder;
  const target = resolve(path).toLowerCase();
  const isStored = [join(root, DATABASE_NAME), lists + sep, keys + sep, backups + sep].some((part) =>
    target.startsWith(part.toLowerCase()),
  );
  if (isStored || (target.endsWith('.zip') && existsSync(path)))
    throw badInput(`${path} may be a backup or a part of the data folder. Choose another name.`);
  writeFiles(dirname(path), { [basename(path)]: content });
}

/** Exact for a file. A pipe often ends in a terminal, so there it is made harmless, and keeps only its tabs and line ends. */
export function printData(text: string): void {
  process.stdout.write(
    fstatSync(process.stdout.fd).isFile() ? text : text.replace(/[^\t\r\n]+|\r(?!\n)/g, plain),
  );
}
