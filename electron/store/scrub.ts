import type { Erased } from '../../shared/desk/desk';
import type { Analyse } from './erasers';
import type { Database } from './sqlite';
import { TABLE_POLICIES } from './table-policies';
import type { Tombstone } from './tombstones';

/** Takes out all that the removals cover, and that was stored before them. Call it in a transaction. */
export function scrub(db: Database, tombstones: readonly Tombstone[], analyse: Analyse): Erased {
  const remember = db.prepare(
    'INSERT OR IGNORE INTO removals (uid, name_hash, scope, at, made_at) VALUES (:uid, :nameHash, :scope, :at, :madeAt)',
  );
  for (const tombstone of tombstones) remember.run(tombstone);
  const rows: Record<string, number> = {};
  for (const [table, { erase }] of TABLE_POLICIES)
    if (typeof erase === 'function') rows[table] = erase(db, tombstones, analyse);
  return { cards: rows.cards ?? 0, probes: rows.saved_probes ?? 0, auditEntries: rows.audit_entries ?? 0 };
}

/** Rewrites the file without its free pages, and empties the write-ahead log. False if a reader kept the log. */
export function wipeRemnants(db: Database): boolean {
  db.exec('VACUUM');
  const [result] = db.pragma('main.wal_checkpoint(TRUNCATE)') as [{ busy: number }];
  return result.busy === 0;
}
