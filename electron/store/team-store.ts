import type { Database } from './sqlite';

/** Holds the latest record that each other machine has written of itself. */
export class TeamStore<Machine extends { uid: string; version: number }> {
  constructor(protected readonly db: Database) {}

  colleagues(): Machine[] {
    return this.db
      .prepare<[], string>(
        'SELECT record FROM colleagues WHERE uid NOT IN (SELECT uid FROM this_machine) ORDER BY uid',
      )
      .pluck()
      .all()
      .map((record) => JSON.parse(record) as Machine);
  }

  /** Those that are waited for. */
  active(): Machine[] {
    return this.colleagues().filter((machine) => !this.isRetired(machine));
  }

  protected isRetired({ uid, version }: Machine): boolean {
    const retired = this.db.prepare('SELECT 1 FROM colleagues WHERE uid = ? AND retired_through >= ?');
    return retired.get(uid, version) !== undefined;
  }

  /** For each machine that was ever retired, the version of its last file then. A later file brings it back. */
  protected retired(): Record<string, number> {
    return Object.fromEntries(
      this.db
        .prepare<[], [string, number]>(
          'SELECT uid, retired_through FROM colleagues WHERE retired_through IS NOT NULL',
        )
        .raw()
        .all(),
    );
  }

  protected retireThrough(uid: string, through: number): void {
    this.db
      .prepare('UPDATE colleagues SET retired_through = max(coalesce(retired_through, 0), ?) WHERE uid = ?')
      .run(through, uid);
  }

  /** An older version than the one that is known changes nothing. */
  protected put(machine: Machine): void {
    this.db
      .prepare(
        `INSERT INTO colleagues (uid, record) VALUES (?, ?) ON CONFLICT (uid) DO UPDATE SET record = excluded.record
         WHERE excluded.record ->> 'version' > record ->> 'version'`,
      )
      .run(machine.uid, JSON.stringify(machine));
  }
}
