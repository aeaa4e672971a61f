import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RestoreReport } from '../../shared/backups';
import { Problem, messageOf } from '../../shared/errors';
import { KEY_PURPOSES } from '../../shared/keys';
import { KeyRing } from '../identity/key-ring';
import { CrawlStore } from '../store/crawl-store';
import type { DataFolder } from '../store/data-folder';
import { openDatabase } from '../store/database';
import { scrub, wipeRemnants } from '../store/scrub';
import { tombstonesIn } from '../store/tombstones';
import type { Database } from '../store/sqlite';
import { DATABASE_ENTRY, damaged, readArchive } from './archive';
import { takeBackup, withScratchFile } from './snapshots';

/** Parents first. These become what the backup has. */
const REPLACED = [
  'settings',
  'crawls',
  'crawl_ranges',
  'crawl_runs',
  'interruptions',
  'released_positions',
  'totals',
  'cards',
  'card_bodies',
  'saved_probes',
];
/** Records of what was done. A restore adds those that are missing, and drops none. */
const MERGED = ['cases', 'removals', 'editions', 'visits', 'audit_entries'];

/** The caller holds the crawl lock. The database changes in one transaction, so other processes can keep it open. */
export function restoreBackup(
  folder: DataFolder,
  db: Database,
  path: string,
  safetyBackup: string,
): RestoreReport {
  const { files } = readArchive(path);
  return withScratchFile(folder, (staged) => {
    writeFileSync(staged, files[DATABASE_ENTRY] ?? '');
    checkAndMigrate(staged, path);
    takeBackup(folder, db, safetyBackup);
    for (const [name, bytes] of Object.entries(files)) {
      if (name.startsWith('lists/')) writeFileSync(join(folder.root, name), bytes, { flush: true });
    }

    db.prepare('ATTACH ? AS backup').run(staged);
    const report = db.transaction(() => copyIn(db)).immediate();
    db.exec('DETACH backup');
    if (!wipeRemnants(db))
      report.notes.push('Another program is reading the database, so its log could not be emptied.');
    for (const purpose of KEY_PURPOSES)
      new KeyRing(folder.keys, purpose).absorb((name) => files[`keys/${name}`]);
    return { ...report, safetyBackup };
  });
}

function checkAndMigrate(staged: string, path: string): void {
  let verdict: unknown;
  try {
    const db = openDatabase(staged);
    verdict = db.pragma('integrity_check(1)', { simple: true });
    db.close();
  } catch (error) {
    if (error instanceof Problem) throw new Problem(error.kind, error.message.replace(staged, path));
    verdict = messageOf(error);
  }
  if (verdict !== 'ok') throw damaged(path, String(verdict));
}

function copyIn(db: Database): Omit<RestoreReport, 'safetyBackup'> {
  const notes = protectSitesFromRepeats(db);
  for (const table of REPLACED.toReversed()) db.exec(`DELETE FROM main.${table}`);
  for (const table of REPLACED) db.exec(`INSERT INTO main.${table} SELECT * FROM backup.${table}`);
  db.exec('INSERT INTO main.card_search (rowid, words) SELECT rowid, words FROM backup.card_search');
  for (const table of MERGED) {
    const columns = db
      .prepare<[string], string>(`SELECT name FROM pragma_table_info(?) WHERE name <> 'id'`)
      .pluck()
      .all(table)
      .join();
    const missing = `FROM backup.${table} WHERE uid NOT IN (SELECT uid FROM main.${table}) ORDER BY id`;
    // A record keeps its number, which people quote, unless another has taken it.
    db.exec(
      `INSERT OR IGNORE INTO main.${table} SELECT * ${missing}; INSERT INTO main.${table} (${columns}) SELECT ${columns} ${missing}`,
    );
  }
  const store = new CrawlStore(db);
  store.settleCrashes();
  return {
    crawls: store.ids().length,
    cardsKeptRemoved: scrub(db, tombstonesIn(db)).cards,
    optOutsAdded: mergeOptOuts(db),
    notes,
  };
}

/**
 * A crawl may have gone on after its backup, and resuming from there would ask sites twice. Whatever it
 * claimed since, or may have, is marked as claimed in the staged copy, and so ends up unprocessed.
 */
function protectSitesFromRepeats(db: Database): string[] {
  const unfinished = db
    .prepare<[], { id: number; state: string; liveId: number | null; moved: number | null }>(
      `SELECT old.id, old.state, live.id AS liveId, live.updated_at <> old.updated_at AS moved
       FROM backup.crawls AS old LEFT JOIN main.crawls AS live ON live.started_at = old.started_at WHERE old.state <> 'finished'`,
    )
    .all();
  return unfinished.flatMap(({ id, state, liveId, moved }) => {
    if (liveId === null ? state === 'paused' : !moved) return [];
    const run = (sql: string): unknown => db.prepare(sql).run({ id, liveId });
    run('DELETE FROM backup.released_positions WHERE crawl_id = :id');
    run(
      'INSERT INTO backup.released_positions SELECT :id, position FROM main.released_positions WHERE crawl_id = :liveId',
    );
    run(`UPDATE backup.crawl_ranges AS old SET claimed = coalesce(
           (SELECT claimed FROM main.crawl_ranges WHERE crawl_id = :liveId AND rank_range = old.rank_range), listed) WHERE crawl_id = :id`);
    run(`UPDATE backup.crawls SET state = 'running', next_position = coalesce((SELECT next_position FROM main.crawls WHERE id = :liveId),
           (SELECT sum(listed) FROM backup.crawl_ranges WHERE crawl_id = :id)) WHERE id = :id`);
    return [
      `Crawl ${id} ${liveId === null ? 'was running when the backup was made' : 'went on after the backup'}. What it may have asked since is unprocessed, so that no site is asked twice.`,
    ];
  });
}

/** The present list stands. An entry comes back unless it was deleted here after the backup had it. */
function mergeOptOuts(db: Database): number {
  const lastChange = (schema: string): string =>
    `coalesce((SELECT max(at) FROM ${schema}.opt_out_events WHERE name = old.name), '')`;
  db.exec(`
    CREATE TEMP TABLE returning_names AS SELECT name FROM backup.opt_outs AS old
      WHERE name NOT IN (SELECT name FROM main.opt_outs) AND ${lastChange('main')} <= ${lastChange('backup')};
    INSERT INTO main.opt_out_events (action, name, scope, reason, requested_on, at, actor)
      SELECT action, name, scope, reason, requested_on, at, actor FROM backup.opt_out_events
      WHERE name IN returning_names OR name NOT IN (SELECT name FROM main.opt_out_events) ORDER BY id`);
  const { changes } = db
    .prepare('INSERT INTO main.opt_outs SELECT * FROM backup.opt_outs WHERE name IN returning_names')
    .run();
  db.exec('DROP TABLE returning_names');
  return changes;
}
