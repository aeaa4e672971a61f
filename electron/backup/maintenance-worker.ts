import { Problem } from '../../shared/basics/errors';
import type { DataFolder } from '../store/data-folder';
import { openForMaintenance } from '../store/database';
import { tryLock } from '../store/locks';
import { UnfinishedRemovals } from '../store/tombstones';
import { serve } from '../workers/threads';
import { analyser, finishRemovals, remove } from './removal';
import { previewRestore, restoreBackup } from './restore';
import { Scratch, type Maintenance } from './scratch';
import { takeBackup } from './take-backup';

const LOCK_PATIENCE_MS = 30 * 60_000;

/** One job at a time in a data folder, so that no backup is being written while a removal looks for them. */
function underLock<Rest extends unknown[], Result>(
  job: (maintenance: Maintenance, ...rest: Rest) => Promise<Result>,
  patienceMs = LOCK_PATIENCE_MS,
): (folder: DataFolder, ...rest: Rest) => Promise<Result> {
  return async (folder, ...rest) => {
    const release = tryLock(folder.maintenanceLock, 'exclusive', patienceMs);
    if (!release)
      throw new Problem('busy', 'Another backup, restore or removal is still running in this data folder.');
    const scratch = new Scratch(folder.scratch);
    try {
      scratch.clear();
      const db = openForMaintenance(folder.database);
      return await job({ folder, db, scratch, analyse: analyser() }, ...rest).finally(() => db.close());
    } finally {
      scratch.clear();
      release();
    }
  };
}

/** Finishes what a process that died had begun, and gives what could not be cleared. */
async function recover(maintenance: Maintenance): Promise<string[]> {
  return new UnfinishedRemovals(maintenance.db).wasCutOff()
    ? (await finishRemovals(maintenance)).problems
    : [];
}

const jobs = {
  recover: underLock(recover, 0),
  remove: underLock(remove),
  backUp: underLock((maintenance, path: string) =>
    recover(maintenance).then(() => takeBackup(maintenance, path)),
  ),
  previewRestore: underLock(previewRestore),
  restore: underLock((maintenance, path: string, safetyBackup: string) =>
    recover(maintenance).then(() => restoreBackup(maintenance, path, safetyBackup)),
  ),
};

export type MaintenanceJobs = typeof jobs;
serve(jobs);
