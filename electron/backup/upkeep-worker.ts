import type { RestoreReport } from '../../shared/backups';
import { messageOf } from '../../shared/errors';
import type { DataFolder } from '../store/data-folder';
import { openDatabase } from '../store/database';
import { scrub, wipeRemnants, type Scrubbed } from '../store/scrub';
import type { Tombstone } from '../store/tombstones';
import type { Database } from '../store/sqlite';
import { serveWorker } from '../threads';
import { restoreBackup } from './restore';
import { deleteLeftScratch, findBackups, scrubBackup, takeBackup } from './snapshots';

export type UpkeepJob = { folder: DataFolder } & (
  | { task: 'back-up'; path: string }
  | { task: 'restore'; path: string; safetyBackup: string }
  | { task: 'remove'; tombstone: Tombstone }
);

export interface RemovalOutcome extends Scrubbed {
  backups: number;
  problems: string[];
}

function remove(folder: DataFolder, db: Database, tombstone: Tombstone): RemovalOutcome {
  const outcome: RemovalOutcome = {
    ...db.transaction(() => scrub(db, [tombstone])).immediate(),
    backups: 0,
    problems: [],
  };
  if (!wipeRemnants(db))
    outcome.problems.push(
      'Another program is reading the database, so its write-ahead log still holds the content. Close it, and remove again.',
    );
  deleteLeftScratch(folder);
  for (const path of findBackups(folder)) {
    try {
      scrubBackup(folder, path, tombstone);
      outcome.backups++;
    } catch (error) {
      outcome.problems.push(`The backup ${path} could not be cleared, so delete it: ${messageOf(error)}`);
    }
  }
  return outcome;
}

/** Work that rewrites whole files, kept off the thread that times the sites. */
void serveWorker((job: UpkeepJob): RemovalOutcome | RestoreReport | void => {
  const db = openDatabase(job.folder.database);
  try {
    if (job.task === 'back-up') return takeBackup(job.folder, db, job.path);
    return job.task === 'restore'
      ? restoreBackup(job.folder, db, job.path, job.safetyBackup)
      : remove(job.folder, db, job.tombstone);
  } finally {
    db.close();
  }
});
