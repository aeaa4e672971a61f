import type { FileEntry } from '@zip.js/zip.js';
import { gunzipSync } from 'node:zlib';
import { Problem, codeOf } from '../../shared/basics/errors';
import { MAX_LIST_BYTES } from '../../shared/crawls/lists';
import { looksLikeJson, openJson } from './json-table';
import { tooLarge, type Table } from './table';
import { openText } from './text-table';

const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;

const refusal = (message: string): Problem => new Problem('bad-input', message);
const damaged = (): Problem => refusal('The archive is damaged or cut short. Download or save it again.');
const otherWorkbook = (): Problem =>
  refusal(
    'Canvass cannot read this kind of spreadsheet or document. Save it as .xlsx with no password, or as CSV.',
  );

/** The format is recognised by the content. The file's name plays no part. */
export async function openList(file: Buffer): Promise<Table> {
  const magic = file.toString('latin1', 0, 4);
  if (magic === '\xd0\xcf\x11\xe0') throw otherWorkbook();
  if (magic === 'PK\x03\x04' || magic === 'PK\x05\x06') return openZip(file);
  return openUnpacked(magic.startsWith('\x1f\x8b') ? gunzip(file) : file);
}

async function openUnpacked(bytes: Buffer): Promise<Table> {
  if (bytes.length > MAX_LIST_BYTES) throw tooLarge();
  return looksLikeJson(bytes) ? openJson(bytes) : await openText(bytes);
}

function gunzip(file: Buffer): Buffer {
  try {
    return gunzipSync(file, { maxOutputLength: MAX_LIST_BYTES, chunkSize: 1024 * 1024 });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : damaged();
  }
}

async function openZip(file: Buffer): Promise<Table> {
  // Loaded on demand, since most lists need neither a zip nor an XML library.
  const [{ bytesIn, entriesOf }, { openWorkbook }] = await Promise.all([
    import('../base/zip'),
    import('./workbook-table'),
  ]);
  const entries = await entriesOf(file).catch(() => Promise.reject(damaged()));
  let room = MAX_LIST_BYTES;
  async function read(entry: FileEntry | undefined): Promise<Buffer> {
    if (entry?.encrypted)
      throw refusal('The zip has a password. Unpack it, and give the file that is inside.');
    if ((room -= entry?.uncompressedSize ?? 0) < 0) throw tooLarge();
    return entry ? await bytesIn(entry).catch(() => Promise.reject(damaged())) : Buffer.alloc(0);
  }
  if (entries.has('xl/workbook.xml')) return openWorkbook((path) => read(entries.get(path)));
  if (entries.has('[Content_Types].xml') || entries.has('mimetype')) throw otherWorkbook();

  const names = [...entries.keys()].filter((name) => !HIDDEN.test(name));
  const tables = names.filter((name) => /\.[ct]sv$/i.test(name));
  const [list, ...others] = tables.length > 0 ? tables : names;
  if (!list) throw refusal('The zip is empty.');
  if (/\.(xlsx|zip|gz)$/i.test(list)) throw refusal(`Unpack the zip first, and give ${list} itself.`);
  if (others.length > 0)
    throw refusal(
      `The zip holds more than one list (${[list, ...others].slice(0, 5).join(', ')}). Unpack it, and give the one that you want.`,
    );
  return openUnpacked(await read(entries.get(list)));
}
