import { formatCount, plural } from '../../shared/basics/format';
import type { CrawlState } from '../../shared/crawls/crawls';
import { listLabel, type ListProvenance } from '../../shared/crawls/lists';
import type { Database } from './sqlite';

export interface RestorePlan {
  crawls: number;
  /** Crawls that have come at least as far here, and stay as they are. */
  kept: number[];
  /** Crawls that were running when the backup was made, so it is unknown how far they got. */
  cutOff: number[];
  lost: string[];
  notes: string[];
}

interface Crawl {
  id: number;
  state: CrawlState;
  list: string;
  uid: string;
  checked: number;
  cards: number;
}

const SETTING_NAMES: Record<string, string> = {
  identity: 'The current identity',
  network: 'The current network settings',
  agent: "The browser agent's current settings",
  theme: 'The current theme',
};

function crawlsIn(db: Database, schema: 'main' | 'backup'): Crawl[] {
  return db
    .prepare<[], Crawl>(
      `SELECT id, state, list, uid,
         (SELECT coalesce(sum(count), 0) FROM ${schema}.totals WHERE crawl_id = crawls.id) AS checked,
         (SELECT count(*) FROM ${schema}.cards WHERE crawl_id = crawls.id) AS cards
       FROM ${schema}.crawls ORDER BY id`,
    )
    .all();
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
      `Crawl ${id}, of ${listLabel(JSON.parse(list) as ListProvenance)}: ${plural(checked, 'domain')} checked, ${plural(cards, 'card')}`,
    );
  const onlyHere = (columns: string, table: string): string[] =>
    db
      .prepare<[], string>(
        `SELECT ${columns} FROM main.${table} EXCEPT SELECT ${columns} FROM backup.${table}`,
      )
      .pluck()
      .all();
  const probes = onlyHere('saved_at, domain', 'saved_probes').length;
  if (probes > 0) plan.lost.push(plural(probes, 'saved probe'));
  const absent = onlyHere('key', 'settings');
  for (const key of onlyHere('key, value', 'settings'))
    plan.lost.push(
      `${SETTING_NAMES[key] ?? key}${absent.includes(key) ? '' : " (replaced by the backup's)"}`,
    );
  const taken = db
    .prepare<[], { id: number; uid: string }>(
      'SELECT id, uid FROM backup.editions WHERE uid NOT IN (SELECT uid FROM main.editions) AND id IN (SELECT id FROM main.editions)',
    )
    .all();
  for (const { id, uid } of taken)
    plan.notes.push(
      `Another edition has the number ${id} here, so the backup's gets a new one. Its permanent ID stays ${uid}.`,
    );
  return plan;
}
