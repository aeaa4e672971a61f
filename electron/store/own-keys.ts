import type { KeyPurpose } from '../../shared/settings/keys';
import type { Database } from './sqlite';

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
