import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deletePath } from '../base/files';
import type { DataFolder } from '../store/data-folder';
import type { Analyse } from '../store/erasers';
import type { Database } from '../store/sqlite';

const DRAFT_LIST = 'drafts.txt';
const DRAFT_NAME = /\.[0-9a-f-]{36}\.part$/;

/**
 * Where a backup, a restore or a removal keeps its copies. The data folder may lie among the user's own files,
 * so nothing is deleted but this folder and the drafts that it lists. Only the holder of the maintenance lock uses it.
 */
export class Scratch {
  constructor(private readonly root: string) {}

  async withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = mkdtempSync(join(this.made(), 'job-'));
    try {
      return await work(folder);
    } finally {
      deletePath(folder);
    }
  }

  /** A name beside `path`, since a rename cannot cross disks. */
  draftFor(path: string): string {
    const draft = `${path}.${randomUUID()}.part`;
    appendFileSync(join(this.made(), DRAFT_LIST), `${draft}\n`, { flush: true });
    return draft;
  }

  clear(): void {
    const list = join(this.root, DRAFT_LIST);
    const drafts = existsSync(list) ? readFileSync(list, 'utf8').split('\n') : [];
    for (const draft of drafts) if (DRAFT_NAME.test(draft)) deletePath(draft);
    deletePath(this.root);
  }

  private made(): string {
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    return this.root;
  }
}

/** What a job works with while it holds the maintenance lock. */
export interface Maintenance {
  folder: DataFolder;
  db: Database;
  scratch: Scratch;
  analyse: Analyse;
}
