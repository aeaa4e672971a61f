import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, createReadStream, existsSync, readFileSync, readdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unavailable } from '../../shared/basics/errors';
import { deletePath } from '../base/files';
import { sha256OfFile } from '../base/hashes';
import { DomainTable, type RankedName } from './domain-table';
import { mostRowsIn } from './table';

const BATCH_LENGTH = 256 * 1024;

/** A stored list holds `rank,name` lines, and is named by its own SHA-256. */
export function storedListPath(folder: string, sha256: string): string {
  return join(folder, `${sha256}.csv`);
}

/** Returns the file's hash. The file appears whole or not at all. */
export function writeStoredList(folder: string, entries: Iterable<RankedName>): string {
  const draft = join(folder, `${randomUUID()}.part`);
  const hash = createHash('sha256');
  let batch = '';
  function write(flush: boolean): void {
    hash.update(batch);
    appendFileSync(draft, batch, { mode: 0o600, flush });
    batch = '';
  }
  try {
    for (const { rank, name } of entries) {
      batch += `${rank},${name}\n`;
      if (batch.length > BATCH_LENGTH) write(false);
    }
    write(true);
    const sha256 = hash.digest('hex');
    const path = storedListPath(folder, sha256);
    // Windows cannot replace a file that a crawl has open.
    if (!existsSync(path) || !readFileSync(path).equals(readFileSync(draft))) renameSync(draft, path);
    return sha256;
  } finally {
    deletePath(draft);
  }
}

export async function storedListState(
  folder: string,
  sha256: string,
): Promise<'whole' | 'changed' | 'unreadable'> {
  const found = await sha256OfFile(storedListPath(folder, sha256)).catch(() => null);
  return found === sha256 ? 'whole' : found ? 'changed' : 'unreadable';
}

/** A crawl resumes by position, so a changed file would send some sites their requests again. */
export async function verifyStoredList(folder: string, sha256: string): Promise<void> {
  const state = await storedListState(folder, sha256);
  if (state === 'whole') return;
  throw unavailable(
    `The crawl's domain list, ${storedListPath(folder, sha256)}, ${state === 'changed' ? 'has been changed' : 'cannot be read'}. Put it back, or start a new crawl.`,
  );
}

/** A stored list's text, in pieces of a few thousand whole lines. */
async function* storedText(folder: string, sha256: string): AsyncGenerator<string, void> {
  let rest = '';
  for await (const chunk of createReadStream(storedListPath(folder, sha256), 'utf8')) {
    const text = rest + (chunk as string);
    const end = text.lastIndexOf('\n') + 1;
    rest = text.slice(end);
    yield text.slice(0, end);
  }
}

export async function* storedLines(folder: string, sha256: string): AsyncGenerator<string[], void> {
  for await (const text of storedText(folder, sha256)) yield text.split('\n').slice(0, -1);
}

export function parseStoredLine(line: string): RankedName {
  const comma = line.indexOf(',');
  return { rank: Number(line.slice(0, comma)), name: line.slice(comma + 1) };
}

export async function readStoredList(folder: string, sha256: string): Promise<DomainTable> {
  await verifyStoredList(folder, sha256);
  const bytes = readFileSync(storedListPath(folder, sha256));
  const table = new DomainTable(mostRowsIn(bytes), bytes.length);
  for await (const lines of storedLines(folder, sha256))
    for (const { name, rank } of lines.map(parseStoredLine)) table.add(name, rank);
  return table;
}

export interface Listing extends RankedName {
  sha256: string;
  /** The name that was sought: this one, or one above it. */
  sought: string;
}

/** Where every stored list has the names, or names below them. It holds a small piece of one list at a time. */
export async function findInLists(folder: string, names: readonly string[]): Promise<Listing[]> {
  const pattern = new RegExp(`[,.](?:${names.map((name) => name.replaceAll('.', '\\.')).join('|')})$`, 'gm');
  const found: Listing[] = [];
  for (const file of readdirSync(folder).filter((name) => /^[0-9a-f]{64}\.csv$/.test(name))) {
    const sha256 = basename(file, '.csv');
    for await (const text of storedText(folder, sha256))
      for (const { 0: match, index } of text.matchAll(pattern)) {
        const listed = parseStoredLine(text.slice(text.lastIndexOf('\n', index) + 1, index + match.length));
        const isSought = (name: string): boolean => `.${listed.name}`.endsWith(`.${name}`);
        for (const sought of names.filter(isSought)) found.push({ ...listed, sought, sha256 });
      }
  }
  return found;
}
