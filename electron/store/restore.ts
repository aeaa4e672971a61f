import { sum } from '../../shared/basics/collections';
import { formatCount, plural } from '../../shared/basics/format';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { listLabel } from '../../shared/crawls/lists';
import type { RestorePreview, RestoreReport } from '../../shared/settings/backups';
import { CrawlStore } from './crawl-store';
import { OptOutStore } from './opt-out-store';
import { prepareErasure } from './scrub';
import { columnsOf, type Database } from './sqlite';
import { TABLE_POLICIES, type TablePolicy } from './table-policies';
import { UnfinishedRemovals, tombstonesOnlyInBackup } from './tombstones';
import type { Analyse } from './erasers';

interface RestorePlan extends Omit<RestorePreview, 'createdAt'> {
  /** Crawls that have come at least as far here, and stay as they are. */
  kept: number[];
  /** Crawls that were running when the backup was made, so it is unknown how far they got. */
  cutOff: number[];
}

type Crawl = Pick<CrawlSummary, 'id' | 'state' | 'list' | 'uid' | 'checked'> & { cards: number };

const SETTING_NAMES: Record<string, string> = {
  identity: 'The current identity',
  network: 'The current network settings',
  agent: "The browser agent's current settings",
  theme: 'The current theme',
};

function crawlsIn(db: Database, schema: 'main' | 'backup'): Crawl[] {
  const sql = `SELECT id, state, list, uid,
      (SELECT coalesce(sum(count), 0) FROM ${schema}.totals WHERE crawl_id = crawls.id) AS checked,
      (SELECT count(*) FROM ${schema}.cards WHERE crawl_id = crawls.id) AS cards
    FROM ${schema}.crawls ORDER BY id`;
  return db.rows(sql);
}

/** Works out what a restore does. The backup is attached, and nothing is written. */
export function planRestore(db: Database): RestorePlan {
  const [present, saved] = [crawlsIn(db, 'main'), crawlsIn(db, 'backup')];
  const twinOf = (crawl: Crawl, others: Crawl[]): Crawl | undefined =>
    others.find(({ id, uid }) => id === crawl.id && uid === crawl.uid);
  const plan: RestorePlan = { crawls: saved.length, kept: [], cutOff: [], lost: [], notes: [] };

  for (const old of saved.filter(({ state }) => state !== 'finished')) {
    const live = twinOf(old, present);
    if (live && (live.state === 'finished' || live.checked >= old.checked)) {
      plan.kept.push(old.id);
      if (live.checked > old.checked)
        plan.notes.push(
          `Crawl ${old.id} continued after the backup, from ${formatCount(old.checked)} to ${formatCount(live.checked)} domains, and keeps those results.`,
        );
    } else if (old.state === 'running') {
      plan.cutOff.push(old.id);
      plan.notes.push(
        `Crawl ${old.id} was running when the backup was made. Its remaining domains count as unprocessed, so that no site gets the same request twice.`,
      );
    } else
      plan.notes.push(
        `Crawl ${old.id} is unfinished. Before it resumes, you must confirm that it was not resumed elsewhere.`,
      );
  }

  for (const { id, list, checked, cards } of present.filter((live) => !twinOf(live, saved)))
    plan.lost.push(
      `Crawl ${id}, of ${listLabel(list)}: ${plural(checked, 'domain')} checked, ${plural(cards, 'card')}`,
    );
  const onlyHere = (columns: string, table: string): string[] =>
    db.values(`SELECT ${columns} FROM main.${table} EXCEPT SELECT ${columns} FROM backup.${table}`);
  const probes = onlyHere('saved_at, domain', 'saved_probes').length;
  if (probes > 0) plan.lost.push(plural(probes, 'saved probe'));
  const absent = onlyHere('key', 'settings');
  for (const key of onlyHere('key, value', 'settings'))
    plan.lost.push(
      `${SETTING_NAMES[key] ?? key}${absent.includes(key) ? '' : " (replaced by the backup's)"}`,
    );
  const taken = db.rows<{ id: number; uid: string }>(
    'SELECT id, uid FROM backup.editions WHERE uid NOT IN (SELECT uid FROM main.editions) AND id IN (SELECT id FROM main.editions)',
  );
  for (const { id, uid } of taken)
    plan.notes.push(
      `Another edition has the number ${id} here, so the backup's gets a new one. Its permanent ID stays ${uid}.`,
    );
  return plan;
}

const tablesTo = (action: TablePolicy['restore']): string[] =>
  TABLE_POLICIES.filter(([, { restore }]) => restore === action).map(([table]) => table);

/** `work` runs with a staged backup's database attached as `backup`. */
export function withBackupAttached<Result>(
  db: Database,
  file: string,
  work: () => Promise<Result>,
): Promise<Result> {
  db.run('ATTACH ? AS backup', file);
  return work().finally(() => db.exec('DETACH backup'));
}

/** Takes each table from the attached backup, by its policy. Call it in a transaction. */
export function restoreTables(
  db: Database,
  analyse: Analyse,
): Omit<RestoreReport, 'createdAt' | 'safetyBackup'> {
  const plan = planRestore(db);
  const arriving = tombstonesOnlyInBackup(db);
  db.exec(`DELETE FROM main.crawls WHERE id NOT IN (${plan.kept.join()})`);
  // They apply to what stays here. What the backup holds for those names came after them.
  const erased = prepareErasure(db, arriving, analyse)();
  restoreCrawls(db, plan);
  for (const table of tablesTo('replace'))
    db.exec(`DELETE FROM main.${table}; INSERT INTO main.${table} SELECT * FROM backup.${table}`);
  for (const table of tablesTo('merge')) mergeByUid(db, table);
  // The backups that lie here have yet to hear of these.
  for (const { uid } of arriving) new UnfinishedRemovals(db).add(uid);
  const { crawls, lost, notes } = plan;
  const cardsKeptRemoved = sum(erased, ({ cards }) => cards);
  return { crawls, cardsKeptRemoved, optOutsAdded: mergeOptOuts(db), lost, notes };
}

function restoreCrawls(db: Database, { kept, cutOff }: RestorePlan): void {
  // A crawl's rows in every other table go with it.
  db.exec(`
    DELETE FROM backup.crawls WHERE id IN (${kept.join()});
    UPDATE backup.crawls SET is_restored = 1 WHERE state = 'paused';
    DELETE FROM backup.released_positions WHERE crawl_id IN (${cutOff.join()});
    UPDATE backup.crawl_ranges SET claimed = listed WHERE crawl_id IN (${cutOff.join()});
    UPDATE backup.crawls SET next_position = (SELECT sum(listed) FROM backup.crawl_ranges WHERE crawl_id = crawls.id)
      WHERE id IN (${cutOff.join()})`);
  // Runs and cards are numbered across crawls, so the backup's move past the kept ones if any would clash.
  const shift =
    db.value<number>(`SELECT iif(EXISTS (SELECT id FROM main.cards INTERSECT SELECT id FROM backup.cards)
                  OR EXISTS (SELECT id FROM main.crawl_runs INTERSECT SELECT id FROM backup.crawl_runs),
                  (SELECT max(id) FROM (SELECT id FROM main.cards UNION ALL SELECT id FROM main.crawl_runs)), 0)`);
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

/** The current list stands. An entry comes back unless it was deleted here after the backup had it. */
function mergeOptOuts(db: Database): number {
  const store = new OptOutStore(db);
  const present = store.state().additions;
  const [ids, names] = [new Set(present.map(({ id }) => id)), new Set(present.map(({ name }) => name))];
  const { additions, cancelled } = store.state('backup');
  // The history of a name that is new here comes as it was. Other processes follow it, so it must end as the list will.
  db.exec(
    `INSERT INTO main.opt_out_events (action, name, scope, reason, requested_on, at, actor)
     SELECT action, name, scope, reason, requested_on, at, actor FROM backup.opt_out_events
     WHERE name NOT IN (SELECT name FROM main.opt_out_events) AND name NOT IN (
       SELECT name FROM backup.opt_out_additions JOIN main.cancelled_opt_outs USING (id) WHERE version <= through
     ) ORDER BY id`,
  );
  const { added } = store.merge(
    {
      additions: additions.filter(({ name }) => !names.has(name)),
      cancelled: Object.fromEntries(Object.entries(cancelled).filter(([id]) => !ids.has(id))),
    },
    'restore',
  );
  return added.length;
}
