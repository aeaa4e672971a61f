import { deserialize, serialize } from 'node:v8';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

const BLOCK_BYTES = 1024 ** 2;
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } };

/**
 * A text for each card, compressed in blocks, so that what packs into a small crawl file also takes little memory.
 * Read them in the order in which they were set, since only one block is kept unpacked.
 */
export class PackedTexts {
  private readonly blocks = new Map<number, Buffer>();
  private readonly latest = new Map<number, Buffer>();
  private latestBytes = 0;
  private unpacked = new Map<number, Buffer>();

  set(id: number, text: string): void {
    const bytes = Buffer.from(text);
    this.latest.set(id, bytes);
    this.latestBytes += bytes.length;
    if (this.latestBytes < BLOCK_BYTES) return;
    // Copied, since the result can be a part of a much larger buffer.
    const block = Buffer.from(brotliCompressSync(serialize(this.latest), QUICKLY));
    for (const each of this.latest.keys()) this.blocks.set(each, block);
    this.latest.clear();
    this.latestBytes = 0;
  }

  get = (id: number): string => {
    const block = this.blocks.get(id);
    if (block && !this.unpacked.has(id))
      this.unpacked = deserialize(brotliDecompressSync(block)) as Map<number, Buffer>;
    return (block ? this.unpacked : this.latest).get(id)?.toString() ?? '';
  };
}
