import { realpathSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import type { TeamView } from '../../shared/desk/team';
import type { KeyPurpose } from '../../shared/settings/settings';
import { newUid } from '../base/hashes';
import { closingAfter, inTransaction, openSqlite, type Database } from './sqlite';

interface OwnMachine extends Omit<TeamView, 'colleagues'> {
  uid: string;
  /** Its record of what ran is complete from then on. Null if it always was. */
  completeSince: string | null;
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
  try {
    const path = realpathSync(file);
    if (path === own) return undefined;
    const other = openSqlite(path, { readonly: true, fileMustExist: true });
    return closingAfter(other, (db) => db.value('SELECT uid FROM this_machine'));
  } catch {
    // Nothing that Canvass can read is there any more.
    return undefined;
  }
}

/** A data folder as a member of a team. */
export class ThisMachine {
  constructor(private readonly db: Database) {}

  get(): OwnMachine {
    const sql = `SELECT uid, coalesce(nullif(name, ''), ?) AS name, exported_at, complete_since, is_only FROM this_machine`;
    return this.db.rows(sql, hostname())[0] as OwnMachine;
  }

  syncSecret(): Buffer {
    return this.db.value('SELECT sync_secret FROM this_machine') as Buffer;
  }

  setOnly(isOnly: boolean): void {
    this.db.run('UPDATE this_machine SET is_only = ?', Number(isOnly));
  }

  /** A number above all of its earlier ones, and above `seen`. It also skips ahead to the time, so that a folder which is
   * put back to an earlier state does not use a number twice. A wrong clock changes no order. */
  nextVersion(seen = 0): number {
    const sql = 'UPDATE this_machine SET version = max(version, ?) + 1 RETURNING version';
    return this.db.value(sql, Math.max(seen, Date.now())) as number;
  }

  noteExport(name: string, exportedAt: string): void {
    this.db.run('UPDATE this_machine SET name = ?, exported_at = ?, is_only = 0', name, exportedAt);
  }

  /**
   * A folder that was moved stays the machine that it was. A copy becomes another, since it must not confirm removals for
   * its original, and its unfinished crawls ask before they resume. On another computer, it is taken for a copy.
   */
  noticeCopying(): void {
    const { db } = this;
    const place = placeOf(db.name);
    const lastPlace = (): string | undefined => db.value('SELECT place FROM this_machine');
    if (lastPlace() === JSON.stringify(place)) return;
    inTransaction(db, () => {
      const last = JSON.parse(lastPlace() ?? JSON.stringify(place)) as Place;
      if (last.inode !== place.inode) {
        db.exec(`UPDATE crawls SET is_restored = 1 WHERE state <> 'finished'`);
        const isMove =
          last.host === place.host &&
          (last.path === place.path || machineAt(last.path, place.path) !== this.get().uid);
        if (!isMove)
          db.run(
            'UPDATE this_machine SET uid = ?, name = NULL, is_only = 0, sync_secret = randomblob(32)',
            newUid(),
          );
      }
      db.run('UPDATE this_machine SET place = ?', JSON.stringify(place));
    });
  }
}

/** The public half of every key that this folder has had. `x` is null for one that was lost before it was noted. */
export class OwnKeys {
  constructor(private readonly db: Database) {}

  of(purpose: KeyPurpose): { id: string; x: string | null }[] {
    return this.db.rows(
      'SELECT uid AS id, x FROM own_keys WHERE purpose = ? ORDER BY own_keys.id DESC',
      purpose,
    );
  }

  add(purpose: KeyPurpose, id: string, x: string): void {
    const sql = `INSERT INTO own_keys (uid, purpose, x) VALUES (?, ?, ?) ON CONFLICT (uid) DO UPDATE SET x = excluded.x`;
    this.db.run(sql, id, purpose, x);
  }
}
