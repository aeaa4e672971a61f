import { Problem } from '../../shared/basics/errors';
import type { ProbeResult, SavedProbe } from '../../shared/probes/trace';
import { inTransaction, rowsOf, valueOf, type Database } from './sqlite';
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
    return inTransaction(this.db, () => {
      if (coverOf(tombstonesIn(this.db, removalsBefore))(domain))
        throw new Problem(
          'bad-input',
          `${domain} was removed on request after this probe began, so the probe cannot be saved.`,
        );
      const savedAt = earlier?.savedAt ?? new Date().toISOString();
      const { lastInsertRowid } = this.db
        .prepare('INSERT INTO saved_probes (id, domain, outcome, saved_at, result) VALUES (?, ?, ?, ?, ?)')
        .run(earlier?.id ?? null, domain, result.outcome, savedAt, JSON.stringify(result));
      return Number(lastInsertRowid);
    });
  }

  /** Newest first. */
  all(): SavedProbe[] {
    return rowsOf(
      this.db,
      'SELECT id, domain, outcome, saved_at AS savedAt FROM saved_probes ORDER BY id DESC',
    );
  }

  get(id: number): ProbeResult | null {
    const result = valueOf<string>(this.db, 'SELECT result FROM saved_probes WHERE id = ?', id);
    return result === undefined ? null : (JSON.parse(result) as ProbeResult);
  }

  delete(id: number): void {
    this.db.prepare('DELETE FROM saved_probes WHERE id = ?').run(id);
  }
}
