import type { ProbeResult, SavedProbe } from '../../shared/trace';
import type { Database } from './sqlite';

export class ProbeStore {
  constructor(private readonly db: Database) {}

  /** `domain` is the normalised name, under which the desk finds the probe. */
  save(domain: string, result: ProbeResult): number {
    const { lastInsertRowid } = this.db
      .prepare('INSERT INTO saved_probes (domain, outcome, saved_at, result) VALUES (?, ?, ?, ?)')
      .run(domain, result.outcome, new Date().toISOString(), JSON.stringify(result));
    return Number(lastInsertRowid);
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
