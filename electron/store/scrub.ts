import { createHash, randomUUID } from 'node:crypto';
import type { OptOutScope } from '../../shared/opt-outs';
import { inKnownWords } from '../cards/vocabulary';
import { coveringEntry } from '../census/opt-out-scope';
import { CardStore } from './card-store';
import type { Database } from './sqlite';

/** A removal as it is remembered: enough to recognise the name, without holding it. */
export interface Tombstone {
  uid: string;
  nameHash: string;
  scope: OptOutScope;
  at: string;
}

export interface Scrubbed {
  cards: number;
  probes: number;
  auditEntries: number;
}

const hashOf = (uid: string, name: string): string =>
  createHash('sha256').update(`${uid} ${name}`).digest('hex');

export function tombstoneFor(name: string, scope: OptOutScope): Tombstone {
  const uid = randomUUID();
  return { uid, nameHash: hashOf(uid, name), scope, at: new Date().toISOString() };
}

export function tombstonesIn(db: Database): Tombstone[] {
  return db.prepare<[], Tombstone>('SELECT uid, name_hash AS nameHash, scope, at FROM removals').all();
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
      .filter(({ domain, at }) =>
        tombstones.some(
          (each) =>
            at <= each.at &&
            coveringEntry(domain, (name) =>
              hashOf(each.uid, name) === each.nameHash ? each.scope : undefined,
            ),
        ),
      )
      .map(({ id }) => id);

  const cards = covered('SELECT id, domain, fetched_at AS at FROM cards WHERE domain IS NOT NULL');
  for (const id of cards) anonymise(db, id);
  // A deleted row's words stay in the index until it is built anew.
  if (cards.length > 0) db.exec(`INSERT INTO card_search (card_search) VALUES ('rebuild')`);

  const probes = covered('SELECT id, domain, saved_at AS at FROM saved_probes');
  db.prepare('DELETE FROM saved_probes WHERE id IN (SELECT value FROM json_each(?))').run(
    JSON.stringify(probes),
  );
  const entries = covered(
    `SELECT id, host AS domain, entry ->> 'timestamp' AS at FROM audit_entries WHERE host IS NOT NULL`,
  );
  redactAuditEntries(db, entries);
  return { cards: cards.length, probes: probes.length, auditEntries: entries.length };
}

/** A visit's list of pages and its reason can quote the site too. */
function redactAuditEntries(db: Database, ids: number[]): void {
  const chosen = 'id IN (SELECT value FROM json_each(?))';
  db.prepare(
    `UPDATE visits SET urls = '[]', reason = 'A part was removed on request.' WHERE uid IN (SELECT visit_uid FROM audit_entries WHERE ${chosen})`,
  ).run(JSON.stringify(ids));
  db.prepare(`UPDATE audit_entries SET host = NULL, entry = NULL WHERE ${chosen}`).run(JSON.stringify(ids));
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
