import { siteOf } from '../base/public-suffix';

export interface RankedName {
  rank: number;
  name: string;
}

const EMPTY = 0;

/** For sizing a table before its names are read. */
export const USUAL_NAME_BYTES = 16;

/**
 * The distinct names of a list, each at its best rank. A `Map` of a million names would take more
 * memory than the whole crawl that follows, so they are packed in one buffer under a hash table.
 */
export class DomainTable {
  size = 0;
  private text: Buffer;
  /** Name `i` lies in `text` from `bounds[i]` to `bounds[i + 1]`. */
  private readonly bounds: Uint32Array;
  private readonly ranks: Float64Array;
  private readonly hashes: Int32Array;
  /** Open addressing. A slot holds an index plus one. */
  private readonly slots: Uint32Array;

  constructor(mostNames: number, expectedBytes: number) {
    this.text = Buffer.allocUnsafe(expectedBytes);
    this.bounds = new Uint32Array(mostNames + 1);
    this.ranks = new Float64Array(mostNames);
    this.hashes = new Int32Array(mostNames);
    this.slots = new Uint32Array(2 * mostNames + 1);
  }

  has(name: string): boolean {
    return this.indexOf(name) >= 0;
  }

  /** Gives the name's index, or -1 if it is there already with as good a rank. */
  add(name: string, rank: number): number {
    const hash = hashOf(name);
    const slot = this.slotFor(name, hash);
    if (this.slots[slot] !== EMPTY) {
      const index = (this.slots[slot] ?? 0) - 1;
      if (rank >= this.rankAt(index)) return -1;
      this.ranks[index] = rank;
      return index;
    }
    const start = this.bounds[this.size] ?? 0;
    const room = start + 3 * name.length;
    if (room > this.text.length) this.text = Buffer.concat([this.text], Math.ceil(room * 1.25));
    this.ranks[this.size] = rank;
    this.hashes[this.size] = hash;
    this.slots[slot] = ++this.size;
    this.bounds[this.size] = start + this.text.write(name, start);
    return this.size - 1;
  }

  /** The indexes of the names. Equal ranks keep the order of the file. */
  rankOrder(): Uint32Array {
    const order = new Uint32Array(this.size).map((_, index) => index);
    const isSorted = order.every((index) => index === 0 || this.rankAt(index - 1) <= this.rankAt(index));
    return isSorted ? order : order.sort((a, b) => this.compare(a, b));
  }

  /** As `rankOrder`, with each site once: of a name and its www. form, the worse-ranked is left out. */
  siteOrder(): Uint32Array {
    const isRepeat = new Uint8Array(this.size);
    for (let index = 0; index < this.size; index++) {
      const name = this.nameAt(index);
      const bare = siteOf(name);
      const twin = bare === name ? -1 : this.indexOf(bare);
      if (twin >= 0) isRepeat[this.compare(index, twin) > 0 ? index : twin] = 1;
    }
    return this.rankOrder().filter((index) => !isRepeat[index]);
  }

  *entries(order = this.rankOrder()): Generator<RankedName> {
    for (const index of order) yield { rank: this.rankAt(index), name: this.nameAt(index) };
  }

  private compare(a: number, b: number): number {
    return this.rankAt(a) - this.rankAt(b) || a - b;
  }

  indexOf(name: string): number {
    return (this.slots[this.slotFor(name, hashOf(name))] ?? EMPTY) - 1;
  }

  /** The name's own, or the empty one that it would take. */
  private slotFor(name: string, hash: number): number {
    let slot = (hash >>> 1) % this.slots.length;
    for (; this.slots[slot] !== EMPTY; slot = (slot + 1) % this.slots.length) {
      const index = (this.slots[slot] ?? 0) - 1;
      if (this.hashes[index] === hash && this.nameAt(index) === name) break;
    }
    return slot;
  }

  rankAt(index: number): number {
    return this.ranks[index] ?? 0;
  }

  nameAt(index: number): string {
    return this.text.toString('utf8', this.bounds[index], this.bounds[index + 1]);
  }
}

/** FNV-1a. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return hash;
}
