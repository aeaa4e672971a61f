import { PassThrough, Writable } from 'node:stream';
import { open, type FileHandle } from 'node:fs/promises';
import {
  Reader,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
  configure,
  type FileEntry,
} from '@zip.js/zip.js';

configure({ useWebWorkers: false });

export type ZipFiles = Record<string, string | Uint8Array>;

/** The library's own reader for files needs a Blob, whose size is wrong above 4 GiB on Node 20. */
class FileReader extends Reader<FileHandle> {
  constructor(
    private readonly file: FileHandle,
    size: number,
  ) {
    super(file);
    this.size = size;
  }

  override async readUint8Array(position: number, length: number): Promise<Uint8Array> {
    const wanted = Math.max(0, Math.min(length, this.size - position));
    const { buffer, bytesRead } = await this.file.read(new Uint8Array(wanted), 0, wanted, position);
    return buffer.subarray(0, bytesRead);
  }
}

export async function withFileReader<Result>(
  path: string,
  work: (reader: FileReader) => Promise<Result>,
): Promise<Result> {
  const file = await open(path);
  try {
    return await work(new FileReader(file, (await file.stat()).size));
  } finally {
    await file.close();
  }
}

/** A zip's files by name. Reading one checks its size and its checksum. A name may be any path, so never write to it unchecked. */
export async function entriesOf(zip: Uint8Array | FileReader): Promise<Map<string, FileEntry>> {
  const source = zip instanceof Uint8Array ? new Uint8ArrayReader(new Uint8Array(zip)) : zip;
  const entries = await new ZipReader<unknown>(source, {
    checkCrc32: true,
    filenameValidation: 'tolerant',
  }).getEntries();
  return new Map(entries.flatMap((entry) => (entry.directory ? [] : [[entry.filename, entry]])));
}

export async function bytesIn(entry: FileEntry): Promise<Buffer> {
  return Buffer.from(await entry.arrayBuffer());
}

/** An entry's bytes as they are unpacked. `fail` throws for a damaged one. */
export async function* chunksIn(entry: FileEntry, fail: () => never): AsyncGenerator<Uint8Array> {
  const stream = new PassThrough();
  entry.getData(Writable.toWeb(stream)).catch((error: Error) => stream.destroy(error));
  try {
    yield* stream;
  } catch {
    fail();
  }
}

export async function unzip(zip: Uint8Array): Promise<Record<string, Buffer>> {
  const files: Record<string, Buffer> = {};
  for (const [name, entry] of await entriesOf(zip)) files[name] = await bytesIn(entry);
  return files;
}

export async function zipOf(files: ZipFiles): Promise<Uint8Array<ArrayBuffer>> {
  const zip = new ZipWriter(new Uint8ArrayWriter());
  for (const [name, content] of Object.entries(files))
    await zip.add(name, new Uint8ArrayReader(new Uint8Array(Buffer.from(content))));
  return zip.close();
}
