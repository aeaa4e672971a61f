import type { Transform } from 'node:stream';
import { DECODERS, withoutGzipTail } from './content-codings';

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
