import type { OptOut, OptOutEvent } from '../../shared/opt-outs';
import type { Database } from './sqlite';

const COLUMNS = 'name, scope, reason, requested_on AS requestedOn';

export type NumberedEvent = OptOutEvent & { id: number };

/** Every change to the list is also an event, which is both its history and how other processes learn of it. */
export class OptOutStore {
  constructor(private readonly db: Database) {}

  /** Newest first. */
  all(): OptOut[] {
    return this.db
      .prepare<[], OptOut>(`SELECT ${COLUMNS} FROM opt_outs ORDER BY requested_on DESC, name`)
      .all();
  }

  snapshot(): { optOuts: OptOut[]; lastEvent: number } {
    return this.db.transaction(() => ({
      optOuts: this.all(),
      lastEvent: this.db.prepare<[], number | null>('SELECT max(id) FROM opt_out_events').pluck().get() ?? 0,
    }))();
  }

  eventsAfter(id: number): NumberedEvent[] {
    return this.db
      .prepare<[number], NumberedEvent>(
        `SELECT id, action, ${COLUMNS}, at, actor FROM opt_out_events WHERE id > ? ORDER BY id`,
      )
      .all(id);
  }

  /** Newest first. */
  history(limit: number): OptOutEvent[] {
    return this.db
      .prepare<[number], OptOutEvent>(
        `SELECT action, ${COLUMNS}, at, actor FROM opt_out_events ORDER BY id DESC LIMIT ?`,
      )
      .all(limit);
  }

  apply(action: OptOutEvent['action'], optOuts: readonly OptOut[], actor: string): void {
    const at = new Date().toISOString();
    const change = this.db.prepare(
      action === 'added'
        ? 'INSERT OR REPLACE INTO opt_outs VALUES (:name, :scope, :reason, :requestedOn)'
        : 'DELETE FROM opt_outs WHERE name = :name',
    );
    const record = this.db.prepare(
      `INSERT INTO opt_out_events (action, name, scope, reason, requested_on, at, actor)
       VALUES (:action, :name, :scope, :reason, :requestedOn, :at, :actor)`,
    );
    const applyAll = this.db.transaction(() => {
      for (const optOut of optOuts) {
        change.run(optOut);
        record.run({ ...optOut, action, at, actor });
      }
    });
    applyAll.immediate();
  }
}
