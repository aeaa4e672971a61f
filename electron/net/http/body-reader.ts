import { Transform } from 'node:stream';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { codeOf } from '../../../shared/basics/errors';

export interface Body {
  bytes: Buffer;
  /** `cut` says that the body went past the limit. */
  end: 'whole' | 'cut' | 'undecodable';
}

const MAX_CODINGS = 3;
/** No honest coding swells its input this much, so the raw bytes are bounded too. */
const MAX_SWELL = 4;

/** Decodes a body as it arrives, and stops at a limit on decoded bytes. */
export class BodyReader {
  private readonly codings: string[];
  private readonly raw: Buffer[] = [];
  private decoded: Buffer[] = [];
  private decoders: Transform[] = [];
  private size = 0;
  private rawSize = 0;
  private isInputOver = false;
  private done = false;

  constructor(
    contentEncodings: readonly string[],
    private readonly limit: number,
    private readonly onDone: (body: Body) => void,
  ) {
    // As in browsers, a value that is no coding, such as `utf-8`, is passed over.
    const named = contentEncodings
      .flatMap((value) => value.split(','))
      .map((coding) => coding.trim().toLowerCase());
    this.codings = named.filter((coding) => DECODERS.has(coding)).reverse();
  }

  write(chunk: Buffer): void {
    if (this.done || this.isInputOver || chunk.length === 0) return;
    if (this.codings.length === 0) return this.keep(chunk);
    if (this.rawSize === 0) this.startDecoders(chunk.readUInt8(0));
    this.rawSize += chunk.length;
    if (this.rawSize > this.limit * MAX_SWELL) return this.end();
    this.raw.push(chunk);
    this.decoders[0]?.write(chunk);
  }

  end(): void {
    if (this.isInputOver) return;
    this.isInputOver = true;
    if (this.decoders[0]) this.decoders[0].end();
    else this.finish('whole');
  }

  /** Stops, and reports what has been decoded so far. */
  cut(): void {
    this.finish('cut');
  }

  private startDecoders(firstByte: number): void {
    if (this.codings.length > MAX_CODINGS) return this.finish('undecodable');
    this.decoders = this.codings.flatMap(
      (coding, index) => DECODERS.get(coding)?.(index === 0 ? firstByte : 8) ?? [],
    );
    for (const decoder of this.decoders) decoder.on('error', () => void this.decoderFailed(decoder));
    for (const decoder of this.decoders.slice(0, -1)) this.boundSwell(decoder);
    this.decoders
      .reduce((from, to) => from.pipe(to))
      .on('data', (chunk: Buffer) => this.keep(chunk))
      .on('end', () => this.finish(this.rawSize > this.limit * MAX_SWELL ? 'undecodable' : 'whole'));
  }

  /** What one coding hands to the next can be vast, and still decode to nothing. */
  private boundSwell(decoder: Transform): void {
    let size = 0;
    decoder.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) > this.limit * MAX_SWELL) this.finish('undecodable');
    });
  }

  private async decoderFailed(decoder: Transform): Promise<void> {
    if (decoder !== this.decoders[0] || !this.codings[0]?.endsWith('gzip')) return this.finish('undecodable');
    this.stopDecoders();
    this.isInputOver = true;
    const stream = await withoutGzipTail(Buffer.concat(this.raw.splice(0)), this.limit + 1);
    if (!stream || this.done) return this.finish('undecodable');
    this.decoded = [];
    this.size = 0;
    this.startDecoders(stream.readUInt8(0));
    this.decoders[0]?.end(stream);
  }

  private stopDecoders(): void {
    for (const decoder of this.decoders.splice(0)) decoder.removeAllListeners('data').destroy();
  }

  private keep(chunk: Buffer): void {
    this.decoded.push(chunk);
    this.size += chunk.length;
    if (this.size > this.limit) this.finish('cut');
  }

  private finish(end: Body['end']): void {
    if (this.done) return;
    this.done = true;
    this.stopDecoders();
    this.onDone({ bytes: Buffer.concat(this.decoded.splice(0), Math.min(this.size, this.limit)), end });
  }
}

const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
/** RFC 9659 §3. */
const MAX_ZSTD_WINDOW = 8 * 1024 * 1024;
const MAX_ZSTD_BLOCKS = 256;
const { createZstdDecompress = portableZstd } = zlib as { createZstdDecompress?: () => Transform };

const DECODERS = new Map<string, (firstByte: number) => Transform>([
  ['gzip', () => zlib.createGunzip(LENIENT)],
  ['x-gzip', () => zlib.createGunzip(LENIENT)],
  // Servers send `deflate` both with and without the zlib wrapper that RFC 9110 asks for.
  [
    'deflate',
    (firstByte) => ((firstByte & 0x0f) === 8 ? zlib.createInflate(LENIENT) : zlib.createInflateRaw(LENIENT)),
  ],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', () => createZstdDecompress()],
]);

/** For Node 20, which has no zstd. The library copies its whole window after each block, so both are bounded. */
function portableZstd(): Transform {
  let blocks = 0;
  const decoder = new Decompress((block) => {
    const { s: frame } = decoder as unknown as { s?: { e?: number } };
    if (++blocks > MAX_ZSTD_BLOCKS || (frame?.e ?? 0) > MAX_ZSTD_WINDOW)
      throw new Error('The zstd stream is too costly to decode.');
    stream.push(block);
  });
  const feed = (chunk: Uint8Array, isLast: boolean, done: (error?: Error) => void): void => {
    try {
      decoder.push(chunk, isLast);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
  const stream = new Transform({
    transform: (chunk: Buffer, _encoding, done) => feed(chunk, false, done),
    flush: (done) => feed(new Uint8Array(), true, done),
  });
  return stream;
}

const gunzip = promisify(zlib.gunzip);

/**
 * The whole gzip stream that `bytes` start with, or null. zlib takes whatever follows a stream for another one,
 * fails, and does not say where the first ended. So the end is searched for, on Node's thread pool.
 */
async function withoutGzipTail(bytes: Buffer, maxOutputLength: number): Promise<Buffer | null> {
  const decodes = (length: number, options = {}): Promise<boolean> =>
    gunzip(bytes.subarray(0, length), { ...options, maxOutputLength }).then(
      () => true,
      (error) => codeOf(error) === 'ERR_BUFFER_TOO_LARGE',
    );
  let [good, bad] = [0, bytes.length];
  while (bad - good > 1) {
    const length = (good + bad) >> 1;
    if (await decodes(length, LENIENT)) good = length;
    else bad = length;
  }
  // What follows the stream fails as a header at its second byte.
  return good > 1 && (await decodes(good - 1)) ? bytes.subarray(0, good - 1) : null;
}
