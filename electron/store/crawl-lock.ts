import { Problem } from '../../shared/basics/errors';
import { tryLock, type Release } from './file-lock';

/** Long enough to ride out another process's test of the lock. */
const WAIT_MS = 300;

/** One crawl at a time in a data folder. */
export class CrawlLock {
  private letGo: Release | null = null;

  constructor(private readonly file: string) {}

  acquire(): void {
    const letGo = this.letGo ? null : tryLock(this.file, 'exclusive', WAIT_MS);
    if (!letGo)
      throw new Problem(
        'busy',
        'A crawl is already running in this data folder. Watch it with "canvass status", or pause it first.',
      );
    this.letGo = letGo;
  }

  release(): void {
    this.letGo?.();
    this.letGo = null;
  }

  isTaken(): boolean {
    const release = this.letGo ? null : tryLock(this.file, 'shared');
    release?.();
    return release === null;
  }
}
