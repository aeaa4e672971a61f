import type { Database } from './sqlite';

/** Holds the latest record that each other machine has written of itself. */
export class TeamStore<Machine extends { uid: string; version: number }> {
  constructor(protected readonly db: Database) {}

  colleagues(): Machine[] {
    return this.db.values(
      'SELECT record FROM colleagues WHERE uid NOT IN (SELECT uid FROM this_machine) ORDER BY uid',
    );
  }

  /** Those that are waited for. */
  active(): Machine[] {
    return this.colleagues().filter((machine) => !this.isRetired(machine));
  }

  protected isRetired({ uid, version }: Machine): boolean {
    return this.db.value('SELECT retired_through >= ? FROM colleagues WHERE uid = ?', version, uid) === 1;
  }

  /** For each machine that was ever retired, the version of its last file then. A later file brings it back. */
  protected retired(): Record<string, number> {
    const sql = 'SELECT uid, retired_through FROM colleagues WHERE retired_through IS NOT NULL';
    return Object.fromEntries(this.db.prepare<[], [string, number]>(sql).raw().all());
  }

  protected retireThrough(uid: string, through: number): void {
    const sql = 'UPDATE colleagues SET retired_through = max(coalesce(retired_through, 0), ?) WHERE uid = ?';
    this.db.run(sql, through, uid);
  }

  /** An older version than the one that is known changes nothing. */
  protected put(machine: Machine): void {
    const sql = `INSERT INTO colleagues (uid, record) VALUES (?, ?) ON CONFLICT (uid) DO UPDATE SET record = excluded.record
      WHERE excluded.record ->> 'version' > record ->> 'version'`;
    this.db.run(sql, machine.uid, JSON.stringify(machine));
  }
}
