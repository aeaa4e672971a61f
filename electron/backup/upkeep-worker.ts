import { Problem } from '../../shared/basics/errors';
import type { DataFolder } from '../store/data-folder';
import { tryLock } from '../store/file-lock';
import { UnfinishedRemovals, type Tombstone } from '../store/tombstones';
import { serve } from '../workers/threads';
import { finishRemovals, remove, type SharedProgress } from './removal';
import { previewRestore, restoreBackup } from './restore';
import { Scratch } from './scratch';
import { takeBackup } from './take-backup';
import { openForUpkeep, type Upkeep } from './upkeep';

const LOCK_PATIENCE_MS = 30 * 60_000;

/** One job at a time in a data folder, so that no backup is being written while a removal looks for them. */
async function underLock<Result>(
  folder: DataFolder,
  job: (upkeep: Upkeep) => Promise<Result>,
  patienceMs = LOCK_PATIENCE_MS,
): Promise<Result> {
  const release = tryLock(folder.upkeepLock, 'exclusive', patienceMs);
  if (!release)
    throw new Problem('busy', 'Another backup, restore or removal is still running in this data folder.');
  const scratch = new Scratch(folder);
  try {
    scratch.clear();
    const db = openForUpkeep(folder.database);
    return await job({ folder, db, scratch }).finally(() => db.close());
  } finally {
    scratch.clear();
    release();
  }
}

/** Finishes what a process that died had begun, and gives what could not be cleared. */
async function recover(upkeep: Upkeep): Promise<string[]> {
  return new UnfinishedRemovals(upkeep.db).wasCutOff() ? (await finishRemovals(upkeep)).problems : [];
}

const jobs = {
  recover: (folder: DataFolder) => underLock(folder, recover, 0),
  remove: (folder: DataFolder, tombstones: Tombstone[], progress: SharedProgress) =>
    underLock(folder, (upkeep) => remove(upkeep, tombstones, progress)),
  backUp: (folder: DataFolder, path: string) =>
    underLock(folder, (upkeep) => recover(upkeep).then(() => takeBackup(upkeep, path))),
  previewRestore: (folder: DataFolder, path: string) =>
    underLock(folder, (upkeep) => previewRestore(upkeep, path)),
  restore: (folder: DataFolder, path: string, safetyBackup: string) =>
    underLock(folder, (upkeep) => recover(upkeep).then(() => restoreBackup(upkeep, path, safetyBackup))),
};

export type UpkeepJobs = typeof jobs;
serve(jobs);
