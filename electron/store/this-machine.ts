import { realpathSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import type { KeyPurpose } from '../../shared/settings/settings';
import { newUid } from '../base/hashes';
import { openSqlite, type Database } from './sqlite';

export interface OwnMachine {
  uid: string;
  name: string;
  exportedAt: string | null;
  /** Its record of what ran is complete from then on. Null if it always was. */
  completeSince: string | null;
  /** The operator has said that there is no other machine. */
  isOnly: boolean;
}

/** Where a database lies. It is no identity: it only shows that the file has been copied or moved. */
interface Place {
  host: string;
  path: string;
  inode: string;
}

function placeOf(file: string): Place {
  return { host: hostname(), path: realpathSync(file), inode: String(statSync(file, { bigint: true }).ino) };
}

/** The machine whose database is at `file`, unless that is `own`. */
function machineAt(file: string, own: string): string | undefined {
  let db: Database | undefined;
  try {
    const path = realpathSync(file);
    if (path === own) return undefined;
    db = openSqlite(path, { readonly: true, fileMustExist: true });
    return db.prepare<[], string>('SELECT uid FROM this_machine').pluck().get();
  } catch {
    // Nothing that Canvass can read is there any more.
    return undefined;
  } finally {
    db?.close();
  }
}

/** A data folder as a member of a team. */
export class ThisMachine {
  constructor(private readonly db: Database) {}

  get(): OwnMachine {
    const own = this.db
      .prepare(
        'SELECT uid, name, exported_at AS exportedAt, complete_since AS completeSince, is_only AS isOnly FROM this_machine',
      )
      .get() as OwnMachine;
    return { ...own, name: own.name || hostname(), isOnly: Boolean(own.isOnly) };
  }

  syncSecret(): Buffer {
    return this.db.prepare('SELECT sync_secret FROM this_machine').pluck().get() as Buffer;
  }

  setOnly(isOnly: boolean): void {
    this.db.prepare('UPDATE this_machine SET is_only = ?').run(Number(isOnly));
  }

  /** A number above all of its earlier ones, and above `seen`. It also skips ahead to the time, so that a folder which is
   * put back to an earlier state does not use a number twice. A wrong clock changes no order. */
  nextVersion(seen = 0): number {
    return this.db
      .prepare('UPDATE this_machine SET version = max(version, ?) + 1 RETURNING version')
      .pluck()
      .get(Math.max(seen, Date.now())) as number;
  }

  noteExport(name: string, exportedAt: string): void {
    this.db.prepare('UPDATE this_machine SET name = ?, exported_at = ?, is_only = 0').run(name, exportedAt);
  }

  /**
   * A folder that was moved stays the machine that it was. A copy becomes another, since it must not confirm removals for
   * its original, and its unfinished crawls ask before they resume. On another computer, it is taken for a copy.
   */
  noticeCopying(): void {
    const { db } = this;
    const place = placeOf(db.name);
    const lastPlace = (): string | null =>
      db.prepare('SELECT place FROM this_machine').pluck().get() as string | null;
    if (lastPlace() === JSON.stringify(place)) return;
    const note = db.transaction(() => {
      const last = JSON.parse(lastPlace() ?? JSON.stringify(place)) as Place;
      if (last.inode !== place.inode) {
        db.exec(`UPDATE crawls SET is_restored = 1 WHERE state <> 'finished'`);
        const isMove =
          last.host === place.host &&
          (last.path === place.path || machineAt(last.path, place.path) !== this.get().uid);
        if (!isMove)
          db.prepare(
            'UPDATE this_machine SET uid = ?, name = NULL, is_only = 0, sync_secret = randomblob(32)',
          ).run(newUid());
      }
      db.prepare('UPDATE this_machine SET place = ?').run(JSON.stringify(place));
    });
    note.immediate();
  }
}

/** The public half of every key that this folder has had. `x` is null for one that was lost before it was noted. */
export class OwnKeys {
  constructor(private readonly db: Database) {}

  of(purpose: KeyPurpose): { id: string; x: string | null }[] {
    return this.db
      .prepare<[string], { id: string; x: string | null }>(
        'SELECT uid AS id, x FROM own_keys WHERE purpose = ? ORDER BY own_keys.id DESC',
      )
      .all(purpose);
  }

  add(purpose: KeyPurpose, id: string, x: string): void {
    this.db
      .prepare(
        'INSERT INTO own_keys (uid, purpose, x) VALUES (?, ?, ?) ON CONFLICT (uid) DO UPDATE SET x = excluded.x',
      )
      .run(id, purpose, x);
  }
}
