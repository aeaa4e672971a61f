import { Problem } from '../../shared/basics/errors';
import type { DataFolder } from '../store/data-folder';
import { openForMaintenance } from '../store/database';
import { tryLock } from '../store/locks';
import { UnfinishedRemovals, type Tombstone } from '../store/tombstones';
import { serve } from '../workers/threads';
import { finishRemovals, remove, type SharedProgress } from './removal';
import { previewRestore, restoreBackup } from './restore';
import { Scratch, type Maintenance } from './scratch';
import { takeBackup } from './take-backup';

const LOCK_PATIENCE_MS = 30 * 60_000;

/** One job at a time in a data folder, so that no backup is being written while a removal looks for them. */
async function underLock<Result>(
  folder: DataFolder,
  job: (maintenance: Maintenance) => Promise<Result>,
  patienceMs = LOCK_PATIENCE_MS,
): Promise<Result> {
  const release = tryLock(folder.maintenanceLock, 'exclusive', patienceMs);
  if (!release)
    throw new Problem('busy', 'Another backup, restore or removal is still running in this data folder.');
  const scratch = new Scratch(folder);
  try {
    scratch.clear();
    const db = openForMaintenance(folder.database);
    return await job({ folder, db, scratch }).finally(() => db.close());
  } finally {
    scratch.clear();
    release();
  }
}

/** Finishes what a process that died had begun, and gives what could not be cleared. */
async function recover(maintenance: Maintenance): Promise<string[]> {
  return new UnfinishedRemovals(maintenance.db).wasCutOff()
    ? (await finishRemovals(maintenance)).problems
    : [];
}

const jobs = {
  recover: (folder: DataFolder) => underLock(folder, recover, 0),
  remove: (folder: DataFolder, tombstones: Tombstone[], progress: SharedProgress) =>
    underLock(folder, (maintenance) => remove(maintenance, tombstones, progress)),
  backUp: (folder: DataFolder, path: string) =>
    underLock(folder, (maintenance) => recover(maintenance).then(() => takeBackup(maintenance, path))),
  previewRestore: (folder: DataFolder, path: string) =>
    underLock(folder, (maintenance) => previewRestore(maintenance, path)),
  restore: (folder: DataFolder, path: string, safetyBackup: string) =>
    underLock(folder, (maintenance) =>
      recover(maintenance).then(() => restoreBackup(maintenance, path, safetyBackup)),
    ),
};

export type MaintenanceJobs = typeof jobs;
serve(jobs);
