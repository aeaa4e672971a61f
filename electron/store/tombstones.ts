import { createHash, randomUUID } from 'node:crypto';
import type { OptOutScope } from '../../shared/opt-outs';
import { coveringEntry } from '../census/opt-out-scope';
import type { Database } from './sqlite';

/** A removal as it is remembered: enough to recognise the name, without holding it. */
export interface Tombstone {
  uid: string;
  nameHash: string;
  scope: OptOutScope;
  at: string;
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

export function wasRemovedSince(tombstones: readonly Tombstone[], host: string, since: string): boolean {
  return tombstones.some(
    ({ uid, nameHash, scope, at }) =>
      since <= at && coveringEntry(host, (name) => (hashOf(uid, name) === nameHash ? scope : undefined)),
  );
}
