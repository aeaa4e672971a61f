import { badInput } from '../../shared/basics/errors';
import type { ProbeResult, SavedProbe } from '../../shared/probes/trace';
import { inTransaction, type Database } from './sqlite';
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
        throw badInput(
          `${domain} was removed on request after this probe began, so the probe cannot be saved.`,
        );
      const savedAt = earlier?.savedAt ?? new Date().toISOString();
      return this.db.insert('saved_probes', {
        id: earlier?.id,
        domain,
        outcome: result.outcome,
        savedAt,
        result,
      });
    });
  }

  /** Newest first. */
  all(): SavedProbe[] {
    return this.db.rows('SELECT id, domain, outcome, saved_at FROM saved_probes ORDER BY id DESC');
  }

  get(id: number): ProbeResult | null {
    return this.db.value('SELECT result FROM saved_probes WHERE id = ?', id) ?? null;
  }

  delete(id: number): void {
    this.db.run('DELETE FROM saved_probes WHERE id = ?', id);
  }
}
