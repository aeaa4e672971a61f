import { Transform } from 'node:stream';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { codeOf } from '../../../shared/basics/errors';

const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
/** RFC 9659 §3. */
const MAX_ZSTD_WINDOW = 8 * 1024 * 1024;
const MAX_ZSTD_BLOCKS = 256;
const { createZstdDecompress = portableZstd } = zlib as { createZstdDecompress?: () => Transform };

export const DECODERS = new Map<string, (firstByte: number) => Transform>([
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
export async function withoutGzipTail(bytes: Buffer, maxOutputLength: number): Promise<Buffer | null> {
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
