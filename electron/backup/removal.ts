import { messageOf } from '../../shared/basics/errors';
import type { Erased } from '../../shared/desk/desk';
import { analyseCards } from '../cards/analyse';
import { scrub, wipeRemnants } from '../store/scrub';
import { asProblem } from '../store/sqlite';
import { UnfinishedRemovals, noteErased, type Tombstone } from '../store/tombstones';
import { DATABASE_ENTRY, unpackArchive, writeArchive } from './archive';
import { findBackups } from './find-backups';
import { copiesOfEarlierRelease } from './scratch';
import { openForUpkeep, type Upkeep } from './upkeep';

interface Cleared {
  backups: number;
  problems: string[];
}

/** `erased` has a member for each removal. */
export type RemovalOutcome = Cleared & { erased: Erased[] };

const causeOf = (error: unknown): string => asProblem(error)?.message ?? messageOf(error);

/** The tables and the note that more is to do change together, so a removal that is cut off is never lost. */
export async function remove(upkeep: Upkeep, tombstones: readonly Tombstone[]): Promise<RemovalOutcome> {
  const { db } = upkeep;
  const begin = db.transaction(() =>
    tombstones.map((tombstone) => {
      const erased = scrub(db, [tombstone], analyseCards);
      noteErased(db, tombstone, erased);
      new UnfinishedRemovals(db).add(tombstone.uid);
      return erased;
    }),
  );
  return { erased: begin.immediate(), ...(await finishRemovals(upkeep)) };
}

/** Clears the log and the free pages, and the backups for every removal that has yet to. */
export async function finishRemovals(upkeep: Upkeep): Promise<Cleared> {
  const { folder, db } = upkeep;
  const unfinished = new UnfinishedRemovals(db);
  const tombstones = unfinished.all();
  const cleared: Cleared = { backups: 0, problems: [] };
  if (!wipeRemnants(db))
    cleared.problems.push(
      'Another program is reading the database, so its write-ahead log still holds what was deleted. Close it, and try again.',
    );
  if (tombstones.length === 0) return cleared;
  for (const path of findBackups(folder)) {
    try {
      await scrubBackup(upkeep, path, tombstones);
      cleared.backups++;
    } catch (error) {
      cleared.problems.push(
        `The backup ${path} could not be cleared: ${causeOf(error)} Mend that or delete the backup, and remove again.`,
      );
    }
  }
  for (const path of copiesOfEarlierRelease(folder))
    cleared.problems.push(
      `${path} may be a copy of the database that an earlier release left. Delete or move it, and remove again.`,
    );
  if (cleared.problems.length > 0) unfinished.markReported();
  else unfinished.clear();
  return cleared;
}

/** The backup also learns of the removals, so that it honours them wherever it is restored. */
function scrubBackup({ scratch }: Upkeep, path: string, tombstones: readonly Tombstone[]): Promise<void> {
  return scratch.withFolder(async (staging) => {
    const { files, createdAt } = await unpackArchive(path, staging);
    const db = openForUpkeep(files[DATABASE_ENTRY] ?? '');
    try {
      db.transaction(() => scrub(db, tombstones, analyseCards))();
      wipeRemnants(db);
    } finally {
      db.close();
    }
    await writeArchive(path, files, createdAt, scratch);
  });
}
