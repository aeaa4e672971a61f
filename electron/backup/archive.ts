import { createWriteStream, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { TextReader, ZipWriter, type FileEntry } from '@zip.js/zip.js';
import { Problem, badInput, describeFileFault, unavailable } from '../../shared/basics/errors';
import { objectIn, parseJson, type JsonObject } from '../../shared/basics/json';
import { sha256OfFile } from '../base/hashes';
import { bytesIn, entriesOf, withFileReader } from '../base/zip';
import { DATABASE_NAME } from '../store/data-folder';
import { storageFaultOf } from '../store/sqlite';
import { MANIFEST_ENTRY } from './find-backups';
import type { Scratch } from './scratch';

/** Where each of a backup's files is on the disk, by its path in a data folder. */
export type BackupFiles = Record<string, string>;

const FORMAT = 1;
/** A restore writes nothing else, whatever an archive contains. */
const BACKED_UP = /^(canvass\.db|lists\/[0-9a-f]{64}\.csv|keys\/[\w-]+\.(json|pem))$/;
/** For the manifest and the keys, which are read whole. */
const MAX_SMALL_FILE_BYTES = 16 * 1024 ** 2;

/** The file appears whole or not at all. It holds private keys, so it is owner-only. */
export async function writeArchive(
  path: string,
  files: BackupFiles,
  createdAt: string,
  scratch: Scratch,
): Promise<void> {
  const hashes: Record<string, string> = {};
  for (const [name, file] of Object.entries(files)) hashes[name] = await sha256OfFile(file);
  const draft = scratch.draftFor(path);
  await writePrivately(draft, async (output) => {
    const zip = new ZipWriter(output);
    const manifest = JSON.stringify({ format: FORMAT, createdAt, files: hashes }, null, 2);
    // It must come first.
    await zip.add(MANIFEST_ENTRY, new TextReader(manifest));
    for (const [name, file] of Object.entries(files))
      await withFileReader(file, (reader) => zip.add(name, reader));
    await zip.close();
  });
  renameSync(draft, path);
}

async function writePrivately(
  path: string,
  fill: (output: WritableStream) => Promise<unknown>,
): Promise<void> {
  const { readable, writable } = new TransformStream<Uint8Array>();
  const file = createWriteStream(path, { mode: 0o600, flush: true });
  const written = pipeline(readable, file);
  // The disk's own error, such as a lack of space, is the one to report.
  await Promise.all([written, fill(writable)]).catch((error: Error) => {
    const cause = file.errored ?? error;
    file.destroy();
    throw cause;
  });
}

export function damaged(path: string, cause: string): Problem {
  return badInput(`${path} is damaged, or is not a Canvass backup: ${cause}. Nothing was changed.`);
}

/** Unpacks into an empty folder. Every file is checked against the manifest before any is returned. */
export function unpackArchive(
  path: string,
  into: string,
): Promise<{ files: BackupFiles; createdAt: string }> {
  const orDamaged = <Result>(reading: Promise<Result>, cause: string): Promise<Result> =>
    reading.catch((error: Error) => {
      throw storageFaultOf(error) || describeFileFault(error) ? error : damaged(path, cause);
    });

  return withFileReader(path, async (reader) => {
    const entries = await orDamaged(entriesOf(reader), 'it is not a complete zip file');
    const manifest = await readManifest(entries.get(MANIFEST_ENTRY), path);
    const files: BackupFiles = {};
    for (const [name, hash] of Object.entries({ [DATABASE_NAME]: null, ...objectIn(manifest.files) })) {
      const entry = BACKED_UP.test(name) ? entries.get(name) : undefined;
      const cause = `${name} is missing or was changed`;
      if (!entry || (name.startsWith('keys/') && entry.uncompressedSize > MAX_SMALL_FILE_BYTES))
        throw damaged(path, cause);
      const file = (files[name] = join(into, name));
      mkdirSync(dirname(file), { recursive: true });
      // The hash is the stronger check, so the slow checksum is left out.
      await orDamaged(
        writePrivately(file, (output) => entry.getData(output, { checkCrc32: false })),
        cause,
      );
      if ((await sha256OfFile(file)) !== hash) throw damaged(path, cause);
    }
    return { files, createdAt: String(manifest.createdAt) };
  });
}

async function readManifest(entry: FileEntry | undefined, path: string): Promise<JsonObject> {
  const isThere = entry && entry.uncompressedSize <= MAX_SMALL_FILE_BYTES;
  const bytes = isThere ? await bytesIn(entry).catch(() => null) : null;
  const manifest = objectIn(bytes && parseJson(String(bytes)));
  if (typeof manifest.format !== 'number') throw damaged(path, `it has no readable ${MANIFEST_ENTRY}`);
  if (manifest.format > FORMAT)
    throw unavailable(`${path} was made by a newer release of Canvass. Upgrade to restore it.`);
  return manifest;
}
