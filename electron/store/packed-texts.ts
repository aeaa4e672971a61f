import { deserialize, serialize } from 'node:v8';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

const BLOCK_LENGTH = 1024 ** 2;
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } };

/**
 * A text for each card, compressed in blocks, so that what packs into a small crawl file also takes little memory.
 * Read them in the order in which they were set, since only one block is kept unpacked.
 */
export class PackedTexts {
  private readonly blocks = new Map<number, Buffer>();
  private readonly latest = new Map<number, string>();
  private latestLength = 0;
  private unpacked = new Map<number, string>();

  set(id: number, text: string): void {
    this.latest.set(id, text);
    this.latestLength += text.length;
    if (this.latestLength < BLOCK_LENGTH) return;
    // Copied, since the result can be a part of a much larger buffer.
    const block = Buffer.from(brotliCompressSync(serialize(this.latest), QUICKLY));
    for (const each of this.latest.keys()) this.blocks.set(each, block);
    this.latest.clear();
    this.latestLength = 0;
  }

  get = (id: number): string => {
    const block = this.blocks.get(id);
    if (block && !this.unpacked.has(id))
      this.unpacked = deserialize(brotliDecompressSync(block)) as Map<number, string>;
    return (block ? this.unpacked : this.latest).get(id) ?? '';
  };
}
