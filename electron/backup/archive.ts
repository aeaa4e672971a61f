import { createHash } from 'node:crypto';
import { createWriteStream, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import yauzl from 'yauzl';
import yazl from 'yazl';
import { Problem, messageOf } from '../../shared/basics/errors';
import { objectIn, parseJson, type JsonObject } from '../../shared/basics/json';
import { sha256OfFile } from '../base/hashes';
import { storageFaultOf } from '../store/sqlite';
import type { Scratch } from './scratch';

/** Where each of a backup's files lies on the disk, by its path in a data folder. */
export type BackupFiles = Record<string, string>;

export const DATABASE_ENTRY = 'canvass.db';
export const MANIFEST_ENTRY = 'canvass-backup.json';
const FORMAT = 1;
/** Nothing else is ever written by a restore, wherever an archive says that it belongs. */
const ENTRY = /^(canvass\.db|lists\/[0-9a-f]{64}\.csv|keys\/[\w-]+\.(json|pem))$/;
/** For the manifest and the keys, which are read whole. */
const MAX_SMALL_FILE_BYTES = 16 * 1024 ** 2;
const MAX_ENTRIES = 100_000;

export function isBackedUp(path: string): boolean {
  return ENTRY.test(path);
}

/** The file appears whole or not at all. It holds private keys, so it is owner-only. */
export async function writeArchive(
  path: string,
  files: BackupFiles,
  createdAt: string,
  scratch: Scratch,
): Promise<void> {
  const hashes: Record<string, string> = {};
  for (const [name, file] of Object.entries(files)) hashes[name] = await sha256OfFile(file);
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as Readable;
  zip.on('error', (error: Error) => output.destroy(error));
  // A backup is known by its first entry.
  zip.addBuffer(
    Buffer.from(JSON.stringify({ format: FORMAT, createdAt, files: hashes }, null, 2)),
    MANIFEST_ENTRY,
  );
  for (const [name, file] of Object.entries(files)) zip.addFile(file, name, { compressionLevel: 3 });
  zip.end();
  const draft = scratch.draftFor(path);
  await pipeline(output, createWriteStream(draft, { mode: 0o600, flush: true }));
  renameSync(draft, path);
}

export function damaged(path: string, cause: string): Problem {
  return new Problem(
    'bad-input',
    `${path} is damaged, or is no Canvass backup (${cause}). Nothing was changed.`,
  );
}

/** Unpacks into an empty folder. Every file is checked against the manifest before any is returned. */
export async function unpackArchive(
  path: string,
  into: string,
): Promise<{ files: BackupFiles; createdAt: string }> {
  let zip: yauzl.ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(path, { autoClose: false });
    if (zip.entryCount > MAX_ENTRIES) throw new Error('it has too many files');
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
    const manifest = await readManifest(zip, entries.get(MANIFEST_ENTRY), path);

    const files: BackupFiles = {};
    for (const [name, hash] of Object.entries({ [DATABASE_ENTRY]: null, ...objectIn(manifest.files) })) {
      const entry = isBackedUp(name) ? entries.get(name) : undefined;
      const isOversized = name.startsWith('keys/') && (entry?.uncompressedSize ?? 0) > MAX_SMALL_FILE_BYTES;
      files[name] = join(into, name);
      if (!entry || isOversized || (await extract(zip, entry, files[name])) !== hash)
        throw new Error(`${name} is missing or altered`);
    }
    return { files, createdAt: String(manifest.createdAt) };
  } catch (error) {
    throw error instanceof Problem || storageFaultOf(error) ? error : damaged(path, messageOf(error));
  } finally {
    zip?.close();
  }
}

async function readManifest(
  zip: yauzl.ZipFile,
  entry: yauzl.Entry | undefined,
  path: string,
): Promise<JsonObject> {
  const isThere = entry && entry.uncompressedSize <= MAX_SMALL_FILE_BYTES;
  const manifest = objectIn(isThere ? parseJson(await text(await zip.openReadStreamPromise(entry))) : null);
  if (typeof manifest.format !== 'number') throw new Error('it has no manifest');
  if (manifest.format > FORMAT)
    throw new Problem(
      'unavailable',
      `${path} was made by a newer release of Canvass. Upgrade to restore it.`,
    );
  return manifest;
}

/** Returns the file's SHA-256. */
async function extract(zip: yauzl.ZipFile, entry: yauzl.Entry, file: string): Promise<string> {
  const hash = createHash('sha256');
  const source = await zip.openReadStreamPromise(entry);
  mkdirSync(dirname(file), { recursive: true });
  const copied = pipeline(source, createWriteStream(file, { mode: 0o600, flush: true }));
  source.on('data', (chunk: Buffer) => hash.update(chunk));
  await copied;
  return hash.digest('hex');
}
