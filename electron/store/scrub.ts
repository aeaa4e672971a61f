import type { Erased } from '../../shared/desk/desk';
import type { Analyse } from './erasers';
import { emptyLog, inTransaction, type Database } from './sqlite';
import { TABLE_POLICIES } from './table-policies';
import { coverOf, type Tombstone } from './tombstones';

const PARTS: Record<string, keyof Erased> = {
  cards: 'cards',
  saved_probes: 'probes',
  audit_entries: 'auditEntries',
};

/** A database that knows of a removal has applied it, so whatever it holds for the name came afterwards. */
export function unknownTo(db: Database, tombstones: readonly Tombstone[]): Tombstone[] {
  const known = new Set(db.values('SELECT uid FROM removals WHERE NOT must_repeat'));
  return tombstones.filter(({ uid }) => !known.has(uid));
}

/**
 * Does the slow reading for a batch of removals, with no lock. The function that it returns erases all that is held for
 * their names, whenever it was stored, and says what each took. Call that in a transaction.
 */
export function prepareErasure(
  db: Database,
  tombstones: readonly Tombstone[],
  analyse: Analyse,
): () => Erased[] {
  const cover = coverOf(tombstones);
  const steps = TABLE_POLICIES.flatMap(([table, { erase }]) =>
    typeof erase === 'function' && tombstones.length > 0
      ? [{ part: PARTS[table], erase: erase(db, cover, analyse) }]
      : [],
  );
  return () => {
    const erased = new Map(
      tombstones.map((tombstone) => [tombstone, { cards: 0, probes: 0, auditEntries: 0 }]),
    );
    for (const { part, erase } of steps) {
      for (const tombstone of erase()) if (part) (erased.get(tombstone) as Erased)[part]++;
    }
    return [...erased.values()];
  };
}

/** Erases for removals that are new to the database, and remembers them. `alongside` joins the same transaction. */
export function scrub(
  db: Database,
  tombstones: readonly Tombstone[],
  analyse: Analyse,
  alongside?: () => void,
): Erased[] {
  const erase = prepareErasure(db, tombstones, analyse);
  const remember = db.prepare(
    `INSERT INTO removals (uid, name_hash, scope, at, made_at, erased) VALUES (:uid, :nameHash, :scope, :at, :madeAt, :erased)
     ON CONFLICT (uid) DO UPDATE SET must_repeat = 0`,
  );
  return inTransaction(db, () => {
    const erased = erase();
    tombstones.forEach((tombstone, index) =>
      remember.run({ ...tombstone, erased: JSON.stringify(erased[index]) }),
    );
    alongside?.();
    return erased;
  });
}

/** Rewrites the file without its free pages, and empties the write-ahead log. False if the log is still in use. */
export function wipeRemnants(db: Database): boolean {
  db.exec('VACUUM');
  return emptyLog(db);
}

/** For a working copy, which is thrown away if anything goes wrong. False if it held nothing for the names. */
export function scrubCopy(db: Database, tombstones: readonly Tombstone[], analyse: Analyse): boolean {
  db.pragma('journal_mode = OFF');
  db.pragma('synchronous = OFF');
  const news = unknownTo(db, tombstones);
  const changes = (): number => db.value('SELECT total_changes()') ?? 0;
  const before = changes();
  scrub(db, news, analyse);
  // Remembering the removals changes a row for each. Any more were erased.
  if (changes() === before + news.length) return false;
  wipeRemnants(db);
  return true;
}
