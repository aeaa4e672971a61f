import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type {
  BackupInfo,
  NewBackup,
  RemovalProgress,
  RestorePreview,
  RestoreReport,
} from '../../shared/settings/backups';
import { Problem, badInput, messageOf, notFound } from '../../shared/basics/errors';
import { absolutePath } from '../base/files';
import type { CrawlLock } from '../store/locks';
import { requireWritable, type DataFolder } from '../store/data-folder';
import type { Tombstone, UnfinishedRemovals } from '../store/tombstones';
import { asProblem } from '../store/sqlite';
import { jobsOf, type Remote } from '../workers/threads';
import { findBackups } from './find-backups';
import type { RemovalOutcome } from './removal';
import type { MaintenanceJobs } from './maintenance-worker';

const inMaintenance = jobsOf<MaintenanceJobs>('maintenance');

function describe(path: string): BackupInfo {
  const { size, mtime } = statSync(path);
  // A removal rewrites a backup, so the time in its name is more reliable.
  const [, day, ...time] = /(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)/.exec(path) ?? [];
  return { path, bytes: size, createdAt: day ? `${day}T${time.join(':')}Z` : mtime.toISOString() };
}

function backupAt(typed: string): string {
  const path = absolutePath(typed);
  if (!existsSync(path)) throw notFound(`There is no file ${path}.`);
  if (statSync(path).isDirectory()) throw badInput(`${path} is a folder. Choose a backup's .zip file.`);
  return path;
}

export class Backups {
  /** Jobs run in the order of asking. */
  private queue: Promise<unknown> = Promise.resolve();
  private readonly cleared = new Int32Array(new SharedArrayBuffer(8));
  private removalsUnderWay = 0;

  constructor(
    private readonly folder: DataFolder,
    private readonly lock: CrawlLock,
  ) {}

  /** Finishes a removal and deletes the copies that a dead process left. Gives what could not be cleared. */
  async recover(removals: UnfinishedRemovals): Promise<string[]> {
    if (this.folder.readOnlyCopy) return [];
    if (!removals.wasCutOff() && !existsSync(this.folder.scratch)) return [];
    // While the lock is taken, what looks like a job that was cut off is one that is under way.
    return this.run((maintenance) => maintenance.recover(this.folder)).catch((error: unknown) =>
      error instanceof Problem && error.kind === 'busy' ? [] : [messageOf(error)],
    );
  }

  /** Those in the data folder, newest first. */
  all(): BackupInfo[] {
    return findBackups(this.folder)
      .backups.map(describe)
      .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  async create(target?: string): Promise<NewBackup> {
    const isFolder = target === undefined || statSync(target, { throwIfNoEntry: false })?.isDirectory();
    const path = resolve(isFolder ? this.freshPath('canvass', target) : target);
    if (existsSync(path)) throw badInput(`${path} exists already. Choose another name.`);
    const problems = await this.run((maintenance) => maintenance.backUp(this.folder, path));
    return { ...describe(path), problems };
  }

  async previewRestore(path: string): Promise<RestorePreview> {
    const file = backupAt(path);
    return await this.run((maintenance) => maintenance.previewRestore(this.folder, file));
  }

  async restore(path: string): Promise<RestoreReport> {
    const file = backupAt(path);
    requireWritable(this.folder);
    this.lock.acquire();
    try {
      return await this.run((maintenance) =>
        maintenance.restore(this.folder, file, this.freshPath('before-restore')),
      );
    } finally {
      this.lock.release();
    }
  }

  /** Clears the database, and every backup beside it. */
  scrubEverywhere(tombstones: Tombstone[]): Promise<RemovalOutcome> {
    requireWritable(this.folder);
    this.removalsUnderWay++;
    return this.run((maintenance) =>
      maintenance.remove(this.folder, tombstones, this.cleared.fill(0)),
    ).finally(() => this.removalsUnderWay--);
  }

  /** Null unless this process is removing something. */
  removalProgress(): RemovalProgress | null {
    const [done = 0, backups = 0] = this.cleared;
    return this.removalsUnderWay > 0 ? { done, backups } : null;
  }

  private freshPath(stem: string, folder = this.folder.backups): string {
    return join(folder, `${stem}-${new Date().toISOString().replace(/[:.]/g, '-')}.zip`);
  }

  private run<Result>(job: (maintenance: Remote<MaintenanceJobs>) => Promise<Result>): Promise<Result> {
    const result = this.queue.then(() => inMaintenance(job));
    this.queue = result.catch(() => undefined);
    return result.catch((error: unknown) => Promise.reject(asProblem(error) ?? (error as Error)));
  }
}
