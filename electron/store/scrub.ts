import { inKnownWords } from '../cards/vocabulary';
import { CardStore } from './card-store';
import type { Database } from './sqlite';
import { wasRemovedSince, type Tombstone } from './tombstones';
import { redactVisits } from './visit-redaction';

export interface Scrubbed {
  cards: number;
  probes: number;
  auditEntries: number;
}

/** Takes out all that the removals cover, and that was stored before them. Call it in a transaction. */
export function scrub(db: Database, tombstones: readonly Tombstone[]): Scrubbed {
  const remember = db.prepare(
    'INSERT OR IGNORE INTO removals (uid, name_hash, scope, at) VALUES (:uid, :nameHash, :scope, :at)',
  );
  for (const tombstone of tombstones) remember.run(tombstone);

  const covered = (sql: string): number[] =>
    db
      .prepare<[], { id: number; domain: string; at: string }>(sql)
      .all()
      .filter(({ domain, at }) => wasRemovedSince(tombstones, domain, at))
      .map(({ id }) => id);

  const cards = covered('SELECT id, domain, fetched_at AS at FROM cards WHERE domain IS NOT NULL');
  for (const id of cards) anonymise(db, id);
  // A deleted row's words stay in the index until it is built anew.
  if (cards.length > 0) db.exec(`INSERT INTO card_search (card_search) VALUES ('rebuild')`);

  const probes = covered('SELECT id, domain, saved_at AS at FROM saved_probes');
  db.prepare('DELETE FROM saved_probes WHERE id IN (SELECT value FROM json_each(?))').run(
    JSON.stringify(probes),
  );
  return { cards: cards.length, probes: probes.length, auditEntries: redactVisits(db, tombstones) };
}

function anonymise(db: Database, id: number): void {
  const card = new CardStore(db).get(id);
  if (!card) return;
  const { capabilities, securitySchemes, bindings, contentType, cacheControl, etag } = inKnownWords(card);
  db.prepare(
    `UPDATE cards SET rank = NULL, domain = NULL, name = NULL, final_url = NULL, provider = NULL, fetched_at = NULL,
       capabilities = ?, security_schemes = ?, bindings = ?, content_type = ?, cache_control = ?, etag = ? WHERE id = ?`,
  ).run(
    ...[capabilities, securitySchemes, bindings].map((value) => JSON.stringify(value)),
    contentType,
    cacheControl,
    etag,
    id,
  );
  db.prepare('DELETE FROM card_bodies WHERE card_id = ?').run(id);
}

/** Rewrites the file without its free pages, and empties the write-ahead log. False if a reader kept the log. */
export function wipeRemnants(db: Database): boolean {
  db.exec('VACUUM');
  const [result] = db.pragma('wal_checkpoint(TRUNCATE)') as [{ busy: number }];
  return result.busy === 0;
}
