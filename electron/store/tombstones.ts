import { randomUUID } from 'node:crypto';
import { getOrInsert } from '../../shared/basics/collections';
import type { Erased } from '../../shared/desk/desk';
import type { OptOutScope } from '../../shared/desk/opt-outs';
import { sha256Of } from '../base/hashes';
import { coveringEntry } from '../base/public-suffix';
import type { Database } from './sqlite';

/** A removal as it is remembered: enough to recognise the name, without holding it. */
export interface Tombstone {
  uid: string;
  nameHash: string;
  scope: OptOutScope;
  /** When it was applied here. Like `madeAt`, it is only shown, and decides nothing. */
  at: string;
  /** When it was made, here or on another machine. */
  madeAt: string;
}

/** `erased` is null if the counts were not recorded. */
export type AppliedRemoval = Tombstone & { erased: Erased | null };

const hashOf = (uid: string, name: string): string => sha256Of(`${uid} ${name}`);

export function tombstoneFor(name: string, scope: OptOutScope): Tombstone {
  const [uid, at] = [randomUUID(), new Date().toISOString()];
  return { uid, nameHash: hashOf(uid, name), scope, at, madeAt: at };
}

const COLUMNS = 'uid, name_hash, scope, at, made_at';

/** It rises with each removal that is applied here. Work that is under way notes it, to learn of later ones. */
export function removalCount(db: Database): number {
  return db.value('SELECT max(id) FROM removals') ?? 0;
}

/** Those that were applied after `removalCount` was `since`, in that order. */
export function tombstonesIn(db: Database, since = 0): AppliedRemoval[] {
  return db.rows(`SELECT ${COLUMNS}, erased FROM removals WHERE id > ? ORDER BY id`, since);
}

export function tombstonesOnlyInBackup(db: Database): Tombstone[] {
  return db.rows(`SELECT ${COLUMNS} FROM backup.removals WHERE uid NOT IN (SELECT uid FROM main.removals)`);
}

/** The removed name, if it covers the host. */
export function nameCovering({ uid, nameHash, scope }: Omit<Tombstone, 'at'>, host: string): string | null {
  return coveringEntry(host, (name) => (hashOf(uid, name) === nameHash ? scope : undefined));
}

/** Gives the first removal that covers a host. */
export type Cover = (host: string) => Tombstone | undefined;

/** Each name costs a hash for every removal, so the answers are kept. */
export function coverOf(tombstones: readonly Tombstone[]): Cover {
  const known = new Map<string, Tombstone | undefined>();
  return (host) => getOrInsert(known, host, () => tombstones.find((each) => nameCovering(each, host)));
}

/** The removals whose content may still be in the log, the free pages or a backup. */
export class UnfinishedRemovals {
  constructor(private readonly db: Database) {}

  add(uid: string): void {
    this.db.run('INSERT OR IGNORE INTO unfinished_removals (uid) VALUES (?)', uid);
  }

  all(): Tombstone[] {
    return this.db.rows(`SELECT ${COLUMNS} FROM removals JOIN unfinished_removals USING (uid)`);
  }

  covers(host: string): boolean {
    return coverOf(this.all())(host) !== undefined;
  }

  /** One that reported its problems waits for the user to fix them, and is not tried again at every start. */
  wasCutOff(): boolean {
    return this.db.value('SELECT 1 FROM unfinished_removals WHERE NOT was_reported') === 1;
  }

  markReported(): void {
    this.db.exec('UPDATE unfinished_removals SET was_reported = 1');
  }

  clear(): void {
    this.db.exec('DELETE FROM unfinished_removals');
  }
}
