import { Problem } from '../../shared/basics/errors';
import type { ProbeResult, SavedProbe } from '../../shared/probes/trace';
import type { Database } from './sqlite';
import { coverOf, removalCount, tombstonesIn } from './tombstones';

export class ProbeStore {
  constructor(private readonly db: Database) {}

  removalCount(): number {
    return removalCount(this.db);
  }

  /**
   * `domain` is the normalised name, under which the desk finds the probe. `removalsBefore` is the count of removals when
   * the probe began. `earlier` undoes a deletion.
   */
  save(domain: string, result: ProbeResult, removalsBefore: number, earlier?: SavedProbe): number {
    const insert = this.db.transaction(() => {
      if (coverOf(tombstonesIn(this.db, removalsBefore))(domain))
        throw new Problem(
          'bad-input',
          `${domain} was removed on request after this probe began, so the probe cannot be saved.`,
        );
      return this.db
        .prepare('INSERT INTO saved_probes (id, domain, outcome, saved_at, result) VALUES (?, ?, ?, ?, ?)')
        .run(
          earlier?.id ?? null,
          domain,
          result.outcome,
          earlier?.savedAt ?? new Date().toISOString(),
          JSON.stringify(result),
        );
    });
    return Number(insert.immediate().lastInsertRowid);
  }

  /** Newest first. */
  all(): SavedProbe[] {
    return this.db
      .prepare<[], SavedProbe>(
        'SELECT id, domain, outcome, saved_at AS savedAt FROM saved_probes ORDER BY id DESC',
      )
      .all();
  }

  get(id: number): ProbeResult | null {
    const result = this.db
      .prepare<[number], string>('SELECT result FROM saved_probes WHERE id = ?')
      .pluck()
      .get(id);
    return result === undefined ? null : (JSON.parse(result) as ProbeResult);
  }

  delete(id: number): void {
    this.db.prepare('DELETE FROM saved_probes WHERE id = ?').run(id);
  }
}
