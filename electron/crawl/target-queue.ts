import { parseStoredLine, storedLines } from '../lists/stored-list';
import type { Target } from '../store/crawl-writer';
import type { CrawlPosition } from '../store/crawl-store';

/** The targets that are not yet claimed, in order. It holds one chunk of the list at a time. */
export class TargetQueue {
  private readonly chunks: AsyncGenerator<string[], void>;
  private readonly released: ReadonlySet<number>;
  private readonly buffered: Target[] = [];
  private linesRead = 0;
  private atEnd = false;

  constructor(
    folder: string,
    sha256: string,
    private readonly from: CrawlPosition,
  ) {
    this.chunks = storedLines(folder, sha256);
    this.released = new Set(from.released);
  }

  get isEmpty(): boolean {
    return this.atEnd && this.buffered.length === 0;
  }

  /** It reads ahead, so that `isEmpty` is true as soon as the last target is taken. */
  async take(count: number): Promise<Target[]> {
    while (this.buffered.length <= count && !this.atEnd) {
      const chunk = await this.chunks.next();
      if (chunk.done) this.atEnd = true;
      for (const line of chunk.value ?? []) {
        const position = this.linesRead++;
        if (position >= this.from.next || this.released.has(position))
          this.buffered.push({ position, ...parseStoredLine(line) });
      }
    }
    return this.buffered.splice(0, count);
  }

  async close(): Promise<void> {
    await this.chunks.return();
  }
}
