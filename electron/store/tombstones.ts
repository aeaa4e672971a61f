import { randomUUID } from 'node:crypto';
import type { Erased } from '../../shared/desk/desk';
import type { OptOutScope } from '../../shared/desk/opt-outs';
import { sha256Of } from '../base/hashes';
import { coveringEntry } from '../base/opt-out-scope';
import type { Database } from './sqlite';

/** A removal as it is remembered: enough to recognise the name, without holding it. */
export interface Tombstone {
  uid: string;
  nameHash: string;
  scope: OptOutScope;
  /** When it was applied here. It covers what was stored before. */
  at: string;
  /** Earlier than `at` if it came from another machine. */
  madeAt: string;
}

/** Null for a removal by a release that kept no count. */
export type AppliedRemoval = Tombstone & { erased: Erased | null };

const hashOf = (uid: string, name: string): string => sha256Of(`${uid} ${name}`);

export function tombstoneFor(name: string, scope: OptOutScope): Tombstone {
  const [uid, at] = [randomUUID(), new Date().toISOString()];
  return { uid, nameHash: hashOf(uid, name), scope, at, madeAt: at };
}

const COLUMNS = 'uid, name_hash AS nameHash, scope, at, coalesce(made_at, at) AS madeAt';
const SELECT = `SELECT ${COLUMNS} FROM removals`;

export function tombstonesIn(db: Database): Tombstone[] {
  return db.prepare<[], Tombstone>(SELECT).all();
}

/** Oldest first. */
export function appliedRemovalsIn(db: Database): AppliedRemoval[] {
  return db
    .prepare<[], Tombstone & { erased: string | null }>(
      `SELECT ${COLUMNS}, erased FROM removals ORDER BY madeAt`,
    )
    .all()
    .map((removal) => ({ ...removal, erased: JSON.parse(removal.erased ?? 'null') as Erased | null }));
}

export function noteErased(db: Database, { uid }: Tombstone, erased: Erased): void {
  db.prepare('UPDATE removals SET erased = coalesce(erased, ?) WHERE uid = ?').run(
    JSON.stringify(erased),
    uid,
  );
}

/** The removed name, if it covers the host. */
export function nameCovering({ uid, nameHash, scope }: Omit<Tombstone, 'at'>, host: string): string | null {
  return coveringEntry(host, (name) => (hashOf(uid, name) === nameHash ? scope : undefined));
}

export function wasRemovedSince(tombstones: readonly Tombstone[], host: string, since: string): boolean {
  return tombstones.some((tombstone) => since <= tombstone.at && nameCovering(tombstone, host));
}

/** The removals whose content may still be in the log, the free pages or a backup. */
export class UnfinishedRemovals {
  constructor(private readonly db: Database) {}

  add(uid: string): void {
    this.db.prepare('INSERT OR IGNORE INTO unfinished_removals (uid) VALUES (?)').run(uid);
  }

  all(): Tombstone[] {
    return this.db.prepare<[], Tombstone>(`${SELECT} JOIN unfinished_removals USING (uid)`).all();
  }

  covers(host: string): boolean {
    return wasRemovedSince(this.all(), host, '');
  }

  /** One that reported its problems waits for the user to mend them, and is not tried again at every start. */
  wasCutOff(): boolean {
    return this.db.prepare('SELECT 1 FROM unfinished_removals WHERE NOT was_reported').get() !== undefined;
  }

  markReported(): void {
    this.db.exec('UPDATE unfinished_removals SET was_reported = 1');
  }

  clear(): void {
    this.db.exec('DELETE FROM unfinished_removals');
  }
}
