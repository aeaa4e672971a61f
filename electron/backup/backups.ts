import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { BackupInfo, RestoreReport } from '../../shared/backups';
import { Problem } from '../../shared/errors';
import type { CrawlLock } from '../store/crawl-lock';
import type { DataFolder } from '../store/data-folder';
import type { Tombstone } from '../store/tombstones';
import { runWorker } from '../threads';
import { findBackups } from './snapshots';
import type { RemovalOutcome, UpkeepJob } from './upkeep-worker';

function describe(path: string): BackupInfo {
  const { size, mtime } = statSync(path);
  // A removal rewrites a backup, so the time in its name is the better witness.
  const [, day, ...time] = /(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)/.exec(path) ?? [];
  return { path, bytes: size, createdAt: day ? `${day}T${time.join(':')}Z` : mtime.toISOString() };
}

export class Backups {
  /** One job at a time, so that no backup is being written while a removal looks for them. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: DataFolder,
    private readonly lock: CrawlLock,
  ) {}

  /** Those in the data folder, newest first. */
  all(): BackupInfo[] {
    return findBackups(this.folder)
      .map(describe)
      .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  async create(target?: string): Promise<BackupInfo> {
    const isFolder = target === undefined || statSync(target, { throwIfNoEntry: false })?.isDirectory();
    const path = resolve(isFolder ? this.freshPath('canvass', target) : target);
    if (existsSync(path)) throw new Problem('bad-input', `${path} exists already. Choose another name.`);
    await this.run({ folder: this.folder, task: 'back-up', path });
    return describe(path);
  }

  async restore(path: string): Promise<RestoreReport> {
    if (!existsSync(path)) throw new Problem('not-found', `There is no file ${path}.`);
    this.lock.acquire();
    try {
      return await this.run({
        folder: this.folder,
        task: 'restore',
        path: resolve(path),
        safetyBackup: this.freshPath('before-restore'),
      });
    } finally {
      this.lock.release();
    }
  }

  /** Clears the database, and every backup beside it. */
  scrubEverywhere(tombstone: Tombstone): Promise<RemovalOutcome> {
    return this.run({ folder: this.folder, task: 'remove', tombstone });
  }

  private freshPath(stem: string, folder = this.folder.backups): string {
    return join(folder, `${stem}-${new Date().toISOString().replace(/[:.]/g, '-')}.zip`);
  }

  private run<Output>(job: UpkeepJob): Promise<Output> {
    const result = this.queue.then(() => runWorker<UpkeepJob, Output>('upkeep-worker.cjs', job));
    this.queue = result.catch(() => undefined);
    return result;
  }
}
