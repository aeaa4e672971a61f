import type { Standing } from '../../shared/cards/analysis';
import { FACTS, type CrawlCards } from '../../shared/cards/cards';
import { columnValues } from './card-columns';
import { CardStore } from './card-store';
import type { Database } from './sqlite';
import { wasRemovedSince, type Tombstone } from './tombstones';

/** The store knows no rules, and so is handed this one. */
export type Analyse = (cards: CrawlCards) => { all: Map<number, Standing> };

/** Takes out what the removals cover, and says from how many rows. */
export type Eraser = (db: Database, tombstones: readonly Tombstone[], analyse: Analyse) => number;

function coveredIds(db: Database, tombstones: readonly Tombstone[], sql: string): number[] {
  return db
    .prepare<[], { id: number; domain: string; at: string }>(sql)
    .all()
    .filter(({ domain, at }) => wasRemovedSince(tombstones, domain, at))
    .map(({ id }) => id);
}

/** A removed card can no longer be analysed, and it may be all that joins the others of its group. */
function keepStandings(db: Database, ids: readonly number[], analyse: Analyse): void {
  const crawlIds = db
    .prepare<[string], number>(
      'SELECT DISTINCT crawl_id FROM cards WHERE id IN (SELECT value FROM json_each(?))',
    )
    .pluck()
    .all(JSON.stringify(ids));
  const keep = db.prepare('UPDATE cards SET group_number = ?, standing = coalesce(?, standing) WHERE id = ?');
  for (const crawlId of crawlIds) {
    const { all } = analyse(new CardStore(db).ofCrawl(crawlId));
    const touched = new Set(ids.map((id) => all.get(id)?.group));
    for (const [id, { stage, errors, endpointClass, group, leadsGroup }] of all) {
      const standing: Standing = { stage, errors, endpointClass, group, leadsGroup };
      if (touched.has(group)) keep.run(group, ids.includes(id) ? JSON.stringify(standing) : null, id);
    }
  }
}

/** The row stays, so that no figure moves. */
export const anonymiseCards: Eraser = (db, tombstones, analyse) => {
  const ids = coveredIds(
    db,
    tombstones,
    'SELECT id, domain, fetched_at AS at FROM cards WHERE domain IS NOT NULL',
  );
  keepStandings(db, ids, analyse);
  const anonymise = db.prepare(
    `UPDATE cards SET rank = NULL, domain = NULL, name = NULL, fetched_at = NULL,
       ${FACTS.map(({ column }) => `${column} = ?`).join()} WHERE id = ?`,
  );
  for (const card of ids.flatMap((id) => new CardStore(db).get(id) ?? [])) {
    anonymise.run(columnValues(card, 'anonymous'), card.id);
    db.prepare('DELETE FROM card_bodies WHERE card_id = ?').run(card.id);
  }
  return ids.length;
};

export const deleteProbes: Eraser = (db, tombstones) => {
  const ids = coveredIds(db, tombstones, 'SELECT id, domain, saved_at AS at FROM saved_probes');
  return db
    .prepare('DELETE FROM saved_probes WHERE id IN (SELECT value FROM json_each(?))')
    .run(JSON.stringify(ids)).changes;
};
