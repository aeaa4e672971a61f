// The part of a removal that works on files. app/removals.ts lists every place that a removal must reach.
import { realpathSync } from 'node:fs';
import { getOrInsert } from '../../shared/basics/collections';
import { messageOf } from '../../shared/basics/errors';
import type { Erased } from '../../shared/desk/desk';
import { analyseCards } from '../cards/analyse';
import { AnalysisStore } from '../store/analysis-store';
import { CardStore } from '../store/card-store';
import { DATABASE_NAME } from '../store/data-folder';
import { openForMaintenance } from '../store/database';
import type { Analyse } from '../store/erasers';
import { scrub, scrubCopy, unknownTo, wipeRemnants } from '../store/scrub';
import { asProblem, closingAfter } from '../store/sqlite';
import { UnfinishedRemovals, type Tombstone } from '../store/tombstones';
import { unpackArchive, writeArchive } from './archive';
import { findBackups } from './find-backups';
import type { Maintenance } from './scratch';

interface Cleared {
  backups: number;
  problems: string[];
}

/** `erased` has a member for each removal. */
export type RemovalOutcome = Cleared & { erased: Erased[] };

/** In shared memory: how many backups are done, and how many there are. */
export type SharedProgress = Int32Array;

const causeOf = (error: unknown): string => asProblem(error)?.message ?? messageOf(error);

/** Backups mostly hold the same crawls, so each state of a crawl is analysed once. */
export function analyser(): Analyse {
  const analyses = new Map<string, ReturnType<Analyse>>();
  return (db, crawlId) =>
    getOrInsert(
      analyses,
      new AnalysisStore(db).revision(crawlId),
      () => analyseCards(new CardStore(db).ofCrawl(crawlId)).all,
    );
}

/** The tables and the note that more is to do change together, so a removal that is cut off is never lost. */
export async function remove(
  maintenance: Maintenance,
  tombstones: readonly Tombstone[],
  progress: SharedProgress,
): Promise<RemovalOutcome> {
  const { db, analyse } = maintenance;
  const erased = scrub(db, tombstones, analyse, () => {
    for (const { uid } of tombstones) new UnfinishedRemovals(db).add(uid);
  });
  return { erased, ...(await finishRemovals(maintenance, progress)) };
}

/** Clears the log and the free pages, and the backups for every removal that has yet to. */
export async function finishRemovals(maintenance: Maintenance, progress?: SharedProgress): Promise<Cleared> {
  const { folder, db, analyse } = maintenance;
  const unfinished = new UnfinishedRemovals(db);
  const tombstones = unfinished.all();
  const cleared: Cleared = { backups: 0, problems: [] };
  scrub(db, unknownTo(db, tombstones), analyse);
  if (!wipeRemnants(db))
    cleared.problems.push(
      'The database is in use, so the deleted data could not be fully erased from the disk. Stop any long query, close any other program that has the database open, and repeat the removal.',
    );
  if (tombstones.length === 0) return cleared;
  const { backups, others } = findBackups(folder);
  for (const [index, path] of backups.entries()) {
    progress?.set([index, backups.length]);
    try {
      await scrubBackup(maintenance, path, tombstones);
      cleared.backups++;
    } catch (error) {
      cleared.problems.push(
        `The backup ${path} could not be cleared: ${causeOf(error)} Fix that or delete the backup, and repeat the removal.`,
      );
    }
  }
  for (const path of others)
    cleared.problems.push(
      `${path} may hold a copy of the data, and could not be cleared. If its drive is disconnected, connect it. Otherwise, delete the file. Then repeat the removal.`,
    );
  if (cleared.problems.length > 0) unfinished.markReported();
  else unfinished.clear();
  return cleared;
}

/** One that holds nothing for the names is left as it is. */
function scrubBackup(
  { scratch, analyse }: Maintenance,
  path: string,
  tombstones: readonly Tombstone[],
): Promise<void> {
  return scratch.withFolder(async (staging) => {
    const { files, createdAt } = await unpackArchive(path, staging);
    const copy = openForMaintenance(files[DATABASE_NAME] ?? '');
    if (closingAfter(copy, () => scrubCopy(copy, tombstones, analyse)))
      await writeArchive(realpathSync(path), files, createdAt, scratch);
  });
}
