import type { Transform } from 'node:stream';
import zlib from 'node:zlib';

export interface Body {
  bytes: Buffer;
  /** `cut` says that the body went past the limit. */
  end: 'whole' | 'cut' | 'undecodable';
}

const MAX_CODINGS = 3;
/** No honest coding swells its input this much, so the raw bytes are bounded too. */
const MAX_SWELL = 4;
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };

const DECODERS = new Map<string, (firstByte: number) => Transform | undefined>([
  ['gzip', () => zlib.createGunzip(LENIENT)],
  ['x-gzip', () => zlib.createGunzip(LENIENT)],
  // Servers send `deflate` both with and without the zlib wrapper that RFC 9110 asks for.
  [
    'deflate',
    (firstByte) => ((firstByte & 0x0f) === 8 ? zlib.createInflate(LENIENT) : zlib.createInflateRaw(LENIENT)),
  ],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', () => createZstdDecompress?.()],
]);

/** Decodes a body as it arrives, and stops at a limit on decoded bytes. */
export class BodyReader {
  private readonly codings: string[];
  private readonly chunks: Buffer[] = [];
  private decoders: Transform[] = [];
  private size = 0;
  private rawSize = 0;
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
    if (this.done || chunk.length === 0) return;
    if (this.codings.length === 0) return this.keep(chunk);
    if (this.rawSize === 0) this.startDecoders(chunk.readUInt8(0));
    this.rawSize += chunk.length;
    if (this.rawSize <= this.limit * MAX_SWELL) this.decoders[0]?.write(chunk);
    else this.end();
  }

  end(): void {
    if (this.decoders[0]) this.decoders[0].end();
    else this.finish('whole');
  }

  /** Stops, and reports what has been decoded so far. */
  cut(): void {
    this.finish('cut');
  }

  private startDecoders(firstByte: number): void {
    if (this.codings.length > MAX_CODINGS) return this.finish('undecodable');
    const decoders = this.codings.map((coding, index) => DECODERS.get(coding)?.(index === 0 ? firstByte : 8));
    this.decoders = decoders.filter((decoder) => decoder !== undefined);
    if (this.decoders.length < decoders.length) return this.finish('undecodable');
    for (const decoder of this.decoders) decoder.on('error', () => this.finish('undecodable'));
    this.decoders
      .reduce((from, to) => from.pipe(to))
      .on('data', (chunk: Buffer) => this.keep(chunk))
      .on('end', () => this.finish(this.rawSize > this.limit * MAX_SWELL ? 'undecodable' : 'whole'));
  }

  private keep(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size > this.limit) this.finish('cut');
  }

  private finish(end: Body['end']): void {
    if (this.done) return;
    this.done = true;
    for (const decoder of this.decoders.splice(0)) decoder.destroy();
    this.onDone({ bytes: Buffer.concat(this.chunks.splice(0), Math.min(this.size, this.limit)), end });
  }
}
