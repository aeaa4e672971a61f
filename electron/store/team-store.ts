import type { Activity } from '../../shared/desk/activity';
import type { Erased } from '../../shared/desk/desk';
import type { Database } from './sqlite';

/** What a machine says of itself in a team sync file. Only it writes this, so its latest word replaces all earlier ones. */
export interface Machine {
  uid: string;
  name: string;
  version: number;
  exportedAt: string;
  /** Its current and past Ed25519 public keys, each as the `x` of a JWK. */
  keys: string[];
  /** What it has sent as Signature-Agent. */
  origins: string[];
  /** The removals that it has completed, by their `uid`. With `holdsMore`, it has stored something of that site since. */
  applied: Record<string, { at: string; erased: Erased | null; holdsMore?: boolean }>;
  /** For each other machine, the version of the file whose content it had merged. */
  merged: Record<string, number>;
  /** The networks from which its operator says that it sends. This and the rest are absent from an earlier release's file. */
  addresses?: string[];
  activities?: Activity[];
  /** Null if its activities are complete from the start. */
  completeSince?: string | null;
  /** The public key that signs its team sync files. */
  syncKey?: string;
}

export class TeamStore {
  constructor(private readonly db: Database) {}

  colleagues(): Machine[] {
    return this.db
      .prepare<[], string>(
        'SELECT record FROM colleagues WHERE uid NOT IN (SELECT uid FROM this_machine) ORDER BY uid',
      )
      .pluck()
      .all()
      .map((record) => JSON.parse(record) as Machine);
  }

  /** For each machine that was ever retired, the version of its last file then. A later file brings it back. */
  retired(): Record<string, number> {
    return Object.fromEntries(
      this.db
        .prepare<[], [string, number]>(
          'SELECT uid, retired_through FROM colleagues WHERE retired_through IS NOT NULL',
        )
        .raw()
        .all(),
    );
  }

  retire(uid: string, through: number): void {
    this.db
      .prepare('UPDATE colleagues SET retired_through = max(coalesce(retired_through, 0), ?) WHERE uid = ?')
      .run(through, uid);
  }

  /** An older version than the one that is known changes nothing. */
  put(machine: Machine): void {
    this.db
      .prepare(
        `INSERT INTO colleagues (uid, record) VALUES (?, ?) ON CONFLICT (uid) DO UPDATE SET record = excluded.record
         WHERE excluded.record ->> 'version' > record ->> 'version'`,
      )
      .run(machine.uid, JSON.stringify(machine));
  }
}
