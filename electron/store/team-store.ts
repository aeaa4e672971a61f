import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Erased } from '../../shared/desk/desk';
import { sha256Of } from '../base/hashes';
import type { Database } from './sqlite';

/** What a machine says of itself in a desk file. Only it writes this, so its latest word replaces all earlier ones. */
export interface Machine {
  uid: string;
  name: string;
  exportedAt: string;
  /** Its present and past Ed25519 public keys, each as the `x` of a JWK. */
  keys: string[];
  /** What it has sent as Signature-Agent. */
  origins: string[];
  /** The removals that it has completed, by their `uid`. */
  applied: Record<string, { at: string; erased: Erased | null }>;
  /** For each other machine, the `exportedAt` of the file whose content it had merged. */
  merged: Record<string, string>;
}

export type OwnMachine = Pick<Machine, 'uid' | 'name'> & { exportedAt: string | null };

export class TeamStore {
  constructor(private readonly db: Database) {}

  own(): OwnMachine {
    const { seed, name, exportedAt } = this.db
      .prepare('SELECT seed, name, exported_at AS exportedAt FROM this_machine')
      .get() as { seed: string; name: string | null; exportedAt: string | null };
    // A copied data folder is another machine, and must not confirm removals for its original.
    const { ino } = statSync(this.db.name, { bigint: true });
    return { uid: sha256Of(`${seed} ${ino}`).slice(0, 32), name: name ?? hostname(), exportedAt };
  }

  noteExport({ name, exportedAt }: Machine): void {
    this.db.prepare('UPDATE this_machine SET name = ?, exported_at = ?').run(name, exportedAt);
  }

  colleagues(): Machine[] {
    return this.db
      .prepare<[string], string>('SELECT record FROM colleagues WHERE uid <> ? ORDER BY uid')
      .pluck()
      .all(this.own().uid)
      .map((record) => JSON.parse(record) as Machine);
  }

  put(machine: Machine): void {
    this.db
      .prepare(
        'INSERT INTO colleagues (uid, record) VALUES (?, ?) ON CONFLICT (uid) DO UPDATE SET record = excluded.record',
      )
      .run(machine.uid, JSON.stringify(machine));
  }
}
