import type { Standing } from '../../shared/cards/analysis';
import { AnalysisStore } from './analysis-store';
import { anonymousFacts } from './card-rows';
import { CardStore } from './card-store';
import type { Database } from './sqlite';
import type { Cover, Tombstone } from './tombstones';

/** The store knows no rules, and so is handed this one. It gives the standing of each card of a crawl. */
export type Analyse = (db: Database, crawlId: number) => Map<number, Standing>;

/**
 * It first does what reading it can, with no lock. The function that it returns takes out what the removals cover, and
 * gives the removal behind each row.
 */
export type Eraser = (db: Database, cover: Cover, analyse: Analyse) => () => Tombstone[];

function coveredRows(db: Database, cover: Cover, table: string): { ids: number[]; causes: Tombstone[] } {
  const sql = `SELECT id, domain FROM ${table} WHERE domain IS NOT NULL`;
  const rows = db.rows<{ id: number; domain: string }>(sql).filter(({ domain }) => cover(domain));
  return { ids: rows.map(({ id }) => id), causes: rows.flatMap(({ domain }) => cover(domain) ?? []) };
}

/** Of the crawls whose analysis is not stored already. */
function standingsAround(db: Database, ids: readonly number[], analyse: Analyse): Map<number, Standing>[] {
  const sql = 'SELECT DISTINCT crawl_id FROM cards WHERE id IN (SELECT value FROM json_each(?))';
  return db
    .values<number>(sql, JSON.stringify(ids))
    .filter((crawlId) => !new AnalysisStore(db).has(crawlId))
    .map((crawlId) => analyse(db, crawlId));
}

const FORGET_SITE = `UPDATE cards SET rank = NULL, domain = NULL, name = NULL, fetched_at = NULL,
  endpoint = NULL, protocol_version = NULL, sha256 = NULL WHERE id = ?`;

/** The row stays, so that no figure moves. */
export const anonymiseCards: Eraser = (db, cover, analyse) => {
  const foreseen = coveredRows(db, cover, 'cards').ids;
  const prepared = standingsAround(db, foreseen, analyse);
  return () => {
    // A running crawl may have stored another since.
    const { ids, causes } = coveredRows(db, cover, 'cards');
    const standings = ids.join() === foreseen.join() ? prepared : standingsAround(db, ids, analyse);
    // A removed card can no longer be analysed, and it may be all that joins the others of its group.
    for (const all of standings) new AnalysisStore(db).saveStandings(all);
    for (const card of ids.flatMap((id) => new CardStore(db).get(id) ?? [])) {
      db.update('cards', card.id, anonymousFacts(card));
      db.run(FORGET_SITE, card.id);
      for (const table of ['card_bodies', 'card_search_texts'])
        db.run(`DELETE FROM ${table} WHERE card_id = ?`, card.id);
    }
    return causes;
  };
};

export const deleteProbes: Eraser = (db, cover) => () => {
  const { ids, causes } = coveredRows(db, cover, 'saved_probes');
  for (const id of ids) db.run('DELETE FROM saved_probes WHERE id = ?', id);
  return causes;
};
