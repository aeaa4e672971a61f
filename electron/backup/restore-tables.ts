import type { RestoreReport } from '../../shared/settings/backups';
import { analyseCards } from '../cards/analyse';
import { CrawlStore } from '../store/crawl-store';
import { scrub } from '../store/scrub';
import type { Database } from '../store/sqlite';
import { TABLE_POLICIES, type TablePolicy } from '../store/table-policies';
import { UnfinishedRemovals, tombstonesIn } from '../store/tombstones';
import type { RestorePlan } from './restore-plan';

const tablesTo = (action: TablePolicy['restore']): string[] =>
  TABLE_POLICIES.filter(([, { restore }]) => restore === action).map(([table]) => table);

const columnsOf = (db: Database, table: string): string[] =>
  db.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck().all(table);

/** Takes each table from the attached backup, by its policy. Call it in a transaction. */
export function restoreTables(
  db: Database,
  plan: RestorePlan,
): Pick<RestoreReport, 'cardsKeptRemoved' | 'optOutsAdded'> {
  const arriving = db
    .prepare<[], string>('SELECT uid FROM backup.removals EXCEPT SELECT uid FROM main.removals')
    .pluck()
    .all();
  restoreCrawls(db, plan);
  for (const table of tablesTo('replace'))
    db.exec(`DELETE FROM main.${table}; INSERT INTO main.${table} SELECT * FROM backup.${table}`);
  for (const table of tablesTo('merge')) mergeByUid(db, table);
  // The backups that lie here have yet to hear of these.
  for (const uid of arriving) new UnfinishedRemovals(db).add(uid);
  return {
    cardsKeptRemoved: scrub(db, tombstonesIn(db), analyseCards).cards,
    optOutsAdded: mergeOptOuts(db),
  };
}

function restoreCrawls(db: Database, { kept, cutOff }: RestorePlan): void {
  // A crawl's rows in every other table go with it.
  db.exec(`
    DELETE FROM main.crawls WHERE id NOT IN (${kept.join()});
    DELETE FROM backup.crawls WHERE id IN (${kept.join()});
    UPDATE backup.crawls SET is_restored = 1 WHERE state = 'paused';
    DELETE FROM backup.released_positions WHERE crawl_id IN (${cutOff.join()});
    UPDATE backup.crawl_ranges SET claimed = listed WHERE crawl_id IN (${cutOff.join()});
    UPDATE backup.crawls SET next_position = (SELECT sum(listed) FROM backup.crawl_ranges WHERE crawl_id = crawls.id)
      WHERE id IN (${cutOff.join()})`);
  // Runs and cards are numbered across crawls, so the backup's move past the kept ones if any would clash.
  const shift = db
    .prepare<[], number>(
      `SELECT iif(EXISTS (SELECT id FROM main.cards INTERSECT SELECT id FROM backup.cards)
                  OR EXISTS (SELECT id FROM main.crawl_runs INTERSECT SELECT id FROM backup.crawl_runs),
                  (SELECT max(id) FROM (SELECT id FROM main.cards UNION ALL SELECT id FROM main.crawl_runs)), 0)`,
    )
    .pluck()
    .get();
  for (const table of tablesTo('crawl')) {
    const columns = columnsOf(db, table);
    const values = columns.map((column) =>
      table !== 'crawls' && /^(id|card_id)$/.test(column) ? `${column} + ${shift}` : column,
    );
    db.exec(`INSERT INTO main.${table} (${columns.join()}) SELECT ${values.join()} FROM backup.${table}`);
  }
  new CrawlStore(db).settleCrashes('restore');
}

function mergeByUid(db: Database, table: string): void {
  const columns = columnsOf(db, table)
    .filter((name) => name !== 'id')
    .join();
  const missing = `FROM backup.${table} WHERE uid NOT IN (SELECT uid FROM main.${table}) ORDER BY id`;
  // A record keeps its number, which people quote, unless another has taken it.
  db.exec(
    `INSERT OR IGNORE INTO main.${table} SELECT * ${missing}; INSERT INTO main.${table} (${columns}) SELECT ${columns} ${missing}`,
  );
}

/** The present list stands. An entry comes back unless it was deleted here after the backup had it. */
function mergeOptOuts(db: Database): number {
  db.exec(`
    CREATE TEMP TABLE returning_names AS SELECT name FROM backup.opt_outs
      LEFT JOIN main.lifted_opt_outs ON name_hash = sha256(name)
      WHERE name NOT IN (SELECT name FROM main.opt_outs) AND set_at > coalesce(through, '');
    INSERT INTO main.opt_out_events (action, name, scope, reason, requested_on, at, actor)
      SELECT action, name, scope, reason, requested_on, at, actor FROM backup.opt_out_events
      WHERE name IN returning_names OR (name NOT IN (SELECT name FROM main.opt_out_events)
        AND name NOT IN (SELECT name FROM backup.opt_outs)) ORDER BY id;
    INSERT INTO main.lifted_opt_outs SELECT * FROM backup.lifted_opt_outs
      WHERE name_hash NOT IN (SELECT sha256(name) FROM main.opt_outs)
      ON CONFLICT DO UPDATE SET through = max(through, excluded.through)`);
  const { changes } = db
    .prepare('INSERT INTO main.opt_outs SELECT * FROM backup.opt_outs WHERE name IN returning_names')
    .run();
  db.exec('DROP TABLE returning_names');
  return changes;
}
