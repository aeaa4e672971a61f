import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import { Problem, messageOf } from '../../shared/errors';
import { objectIn, parseJson } from '../../shared/json';

/** A backup's files, by their path in the data folder. */
export type BackupFiles = Record<string, Uint8Array>;

export const DATABASE_ENTRY = 'canvass.db';
export const MANIFEST_ENTRY = 'canvass-backup.json';
const FORMAT = 1;
/** Nothing else is ever written by a restore, wherever an archive says that it belongs. */
const ENTRY = /^(canvass\.db|lists\/[0-9a-f]{64}\.csv|keys\/[\w-]+\.(json|pem))$/;
const MAX_UNPACKED_BYTES = 4 * 1024 ** 3;

const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export function isBackedUp(path: string): boolean {
  return ENTRY.test(path);
}

/** The file appears whole or not at all. It holds private keys, so it is owner-only. */
export function writeArchive(path: string, files: BackupFiles, createdAt: string): void {
  const hashes = Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, sha256(bytes)]));
  const manifest = Buffer.from(JSON.stringify({ format: FORMAT, createdAt, files: hashes }, null, 2));
  const draft = `${path}.${randomUUID()}.part`;
  try {
    writeFileSync(draft, zipSync({ [MANIFEST_ENTRY]: manifest, ...files }, { level: 3 }), {
      mode: 0o600,
      flush: true,
    });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function damaged(path: string, cause: string): Problem {
  return new Problem(
    'bad-input',
    `${path} is damaged, or is no Canvass backup (${cause}). Nothing was changed.`,
  );
}

/** Every file is checked against the manifest before any is returned. */
export function readArchive(path: string): { files: BackupFiles; createdAt: string } {
  let entries: BackupFiles;
  let unpacked = 0;
  try {
    entries = unzipSync(readFileSync(path), {
      filter: ({ originalSize }) => (unpacked += originalSize) <= MAX_UNPACKED_BYTES,
    });
  } catch (error) {
    throw damaged(path, messageOf(error));
  }
  const manifest = objectIn(parseJson(Buffer.from(entries[MANIFEST_ENTRY] ?? []).toString()));
  if (typeof manifest.format !== 'number') throw damaged(path, 'it has no manifest');
  if (manifest.format > FORMAT)
    throw new Problem(
      'unavailable',
      `${path} was made by a newer release of Canvass. Upgrade to restore it.`,
    );

  const files: BackupFiles = {};
  for (const [name, hash] of Object.entries({ [DATABASE_ENTRY]: null, ...objectIn(manifest.files) })) {
    const bytes = entries[name];
    if (!bytes || !isBackedUp(name) || sha256(bytes) !== hash)
      throw damaged(path, `${name} is missing or altered`);
    files[name] = bytes;
  }
  return { files, createdAt: String(manifest.createdAt) };
}
