import { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { codeOf, messageOf } from '../../../shared/basics/errors';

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

/** zlib takes whatever follows a gzip stream for another one, and then drops its last output too. */
export function isStrayGzipByte(error: unknown): boolean {
  return codeOf(error) === 'Z_DATA_ERROR' && messageOf(error) === 'incorrect header check';
}

/** The gzip stream alone, or null if `bytes` start with none. zlib does not say where it ended, so that is searched for. */
export function withoutGzipTail(bytes: Buffer, maxOutputLength: number): Buffer | null {
  let [good, bad] = [0, bytes.length];
  while (bad - good > 1) {
    const length = (good + bad) >> 1;
    try {
      zlib.gunzipSync(bytes.subarray(0, length), { ...LENIENT, maxOutputLength });
      good = length;
    } catch (error) {
      if (isStrayGzipByte(error)) bad = length;
      else good = length;
    }
  }
  // A header fails at its second byte.
  return good > 1 ? bytes.subarray(0, good - 1) : null;
}
