import { readFileSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { sum } from '../../shared/basics/collections';
import { Problem } from '../../shared/basics/errors';
import type { RestorePreview, RestoreReport } from '../../shared/settings/backups';
import { KEY_PURPOSES } from '../../shared/settings/settings';
import { KeyRing } from '../identity/key-ring';
import { mergeRing, type RingMerge } from '../identity/ring-merge';
import { storedListPath, storedListState } from '../lists/stored-list';
import { CrawlStore } from '../store/crawl-store';
import { DATABASE_NAME } from '../store/data-folder';
import { openForMaintenance } from '../store/database';
import { planRestore, restoreTables, withBackupAttached } from '../store/restore';
import { scrub, unknownTo } from '../store/scrub';
import { closingAfter, inTransaction, requireIntact, storageFaultOf } from '../store/sqlite';
import { OwnKeys } from '../store/this-machine';
import { tombstonesIn } from '../store/tombstones';
import { damaged, unpackArchive, type BackupFiles } from './archive';
import { finishRemovals } from './removal';
import type { Maintenance } from './scratch';
import { takeBackup } from './take-backup';

/** Says what a restore would do. It changes nothing, and may run during a crawl. */
export function previewRestore(maintenance: Maintenance, path: string): Promise<RestorePreview> {
  return withStaged(maintenance, path, ({ files, createdAt }) => {
    const { crawls, lost, notes } = planRestore(maintenance.db);
    const keyNotes = keyMerges(maintenance, files).flatMap(({ note }) => note ?? []);
    return Promise.resolve({ createdAt, crawls, lost, notes: [...keyNotes, ...notes] });
  });
}

/**
 * The caller holds the crawl lock. Lists and keys are only added to, and the database then changes in one
 * transaction. So a restore that is cut off loses nothing, and other processes can keep the database open.
 */
export function restoreBackup(
  maintenance: Maintenance,
  path: string,
  safetyBackup: string,
): Promise<RestoreReport> {
  const { folder, db, analyse } = maintenance;
  return withStaged(maintenance, path, async ({ files, createdAt, keptRemoved }) => {
    new CrawlStore(db).settleCrashes();
    await takeBackup(maintenance, safetyBackup);
    const listNotes = await moveListsIn(files, folder.lists);
    const keys = keyMerges(maintenance, files);
    for (const { apply } of keys) apply();

    const restored = inTransaction(db, () => restoreTables(db, analyse));
    const { problems } = await finishRemovals(maintenance);
    return {
      createdAt,
      ...restored,
      cardsKeptRemoved: keptRemoved + restored.cardsKeptRemoved,
      notes: [...keys.flatMap(({ note }) => note ?? []), ...restored.notes, ...listNotes, ...problems],
      safetyBackup,
    };
  });
}

/** `work` runs with the backup's database attached as `backup`. */
function withStaged<Result>(
  maintenance: Maintenance,
  path: string,
  work: (staged: { files: BackupFiles; createdAt: string; keptRemoved: number }) => Promise<Result>,
): Promise<Result> {
  return maintenance.scratch.withFolder(async (staging) => {
    const { files, createdAt } = await unpackArchive(path, staging);
    const staged = files[DATABASE_NAME] ?? '';
    const keptRemoved = prepare(maintenance, staged, path);
    return withBackupAttached(maintenance.db, staged, () => work({ files, createdAt, keptRemoved }));
  });
}

function keyMerges({ folder, db }: Maintenance, files: BackupFiles): RingMerge[] {
  const fileOf = (name: string): Buffer | undefined => {
    const file = files[`keys/${name}`];
    return file === undefined ? undefined : readFileSync(file);
  };
  return KEY_PURPOSES.map((purpose) => mergeRing(new KeyRing(folder.keys, purpose, new OwnKeys(db)), fileOf));
}

/** Migrates, checks and scrubs the staged copy, so that no removed card ever reaches the database files. Returns how many it held. */
function prepare({ db, analyse }: Maintenance, staged: string, path: string): number {
  const tombstones = tombstonesIn(db);
  try {
    return closingAfter(openForMaintenance(staged), (copy) => {
      requireIntact(copy);
      return sum(scrub(copy, unknownTo(copy, tombstones), analyse), ({ cards }) => cards);
    });
  } catch (error) {
    if (error instanceof Problem) throw new Problem(error.kind, error.message.replace(staged, path));
    throw storageFaultOf(error) ? error : damaged(path, 'its database fails the integrity check');
  }
}

/** A list is named by its hash, so one that does not match it is left out. */
async function moveListsIn(files: BackupFiles, folder: string): Promise<string[]> {
  const notes: string[] = [];
  for (const [name, file] of Object.entries(files).filter(([name]) => name.startsWith('lists/'))) {
    const sha256 = basename(name, '.csv');
    // Windows cannot replace a file that is open, and a whole one needs no replacing.
    if ((await storedListState(folder, sha256)) === 'whole') continue;
    if ((await storedListState(dirname(file), sha256)) === 'whole')
      renameSync(file, storedListPath(folder, sha256));
    else notes.push(`The backup's copy of ${name} does not match its hash, and was not restored.`);
  }
  return notes;
}
