import { crc32, gunzipSync } from 'node:zlib';
import { unzipSync, type UnzipFileInfo } from 'fflate';
import { Problem, codeOf, messageOf } from '../../shared/basics/errors';
import { MAX_LIST_BYTES } from '../../shared/crawls/lists';
import { tooLarge } from './limits';

const HIDDEN = /\/$|(^|\/)(\.|__MACOSX\/)/;

/** The text inside a plain, gzip or zip file, within the limits. The file's name plays no part. */
export function unpack(file: Buffer): Buffer {
  const bytes = decompress(file);
  if (bytes.length > MAX_LIST_BYTES) throw tooLarge();
  return bytes;
}

function decompress(file: Buffer): Buffer {
  const magic = file.toString('latin1', 0, 4);
  try {
    if (magic.startsWith('\x1f\x8b'))
      return gunzipSync(file, { maxOutputLength: MAX_LIST_BYTES, chunkSize: 1024 * 1024 });
    return magic === 'PK\x03\x04' || magic === 'PK\x05\x06' ? unzip(file) : file;
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new Problem('bad-input', `The archive is damaged or cut short (${messageOf(error)}).`);
  }
}

function unzip(file: Buffer): Buffer {
  const entries: UnzipFileInfo[] = [];
  unzipSync(file, { filter: (entry) => entries.push(entry) < 0 });
  if (entries.some(({ name }) => name === '[Content_Types].xml' || name === 'mimetype')) {
    throw new Problem('bad-input', 'This is a spreadsheet workbook. Save the sheet as CSV, and give that.');
  }
  const files = entries.filter(({ name }) => !HIDDEN.test(name));
  const tables = files.filter(({ name }) => /\.[ct]sv$/i.test(name));
  const [list, ...others] = tables.length > 0 ? tables : files;
  if (!list) throw new Problem('bad-input', 'The zip holds no file.');
  if (others.length > 0) {
    const names = [list, ...others]
      .slice(0, 5)
      .map(({ name }) => name)
      .join(', ');
    throw new Problem(
      'bad-input',
      `The zip holds more than one list (${names}). Unpack it, and give the one that you mean.`,
    );
  }
  if (list.originalSize > MAX_LIST_BYTES) throw tooLarge();
  const bytes = unzipSync(file, { filter: ({ name }) => name === list.name })[list.name] ?? new Uint8Array();
  // fflate does not check an entry's CRC. The central directory has it, at a fixed distance before the name.
  const nameAt = file.lastIndexOf(list.name);
  const isInDirectory = nameAt >= 46 && file.toString('latin1', nameAt - 46, nameAt - 42) === 'PK\x01\x02';
  if (isInDirectory && file.readUInt32LE(nameAt - 30) !== crc32(bytes))
    throw new Error('its checksum does not match');
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
