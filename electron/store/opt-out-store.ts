import { momentAfter } from '../../shared/basics/days';
import type { OptOut, OptOutEvent } from '../../shared/desk/opt-outs';
import { sha256Of } from '../base/hashes';
import type { Database } from './sqlite';

const COLUMNS = 'name, scope, reason, requested_on AS requestedOn';

export type NumberedEvent = OptOutEvent & { id: number };

export interface StampedOptOut extends OptOut {
  setAt: string;
  /** The machine that set it. */
  setBy: string;
  /** When it was last set to cover a whole subtree. Null if it does not. */
  subtreeAt: string | null;
}

/** By the hash of a name: the `setAt` of the latest entry that was taken off the list. */
export type Lifts = Record<string, string>;

const STAMPED = `SELECT ${COLUMNS}, set_at AS setAt, coalesce(set_by, ?) AS setBy, subtree_at AS subtreeAt FROM opt_outs`;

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

  /** `own` is this machine's ID. */
  stamped(own: string): StampedOptOut[] {
    return this.db.prepare<[string], StampedOptOut>(`${STAMPED} ORDER BY name`).all(own);
  }

  stampOf(name: string, own: string): StampedOptOut | undefined {
    return this.db.prepare<[string, string], StampedOptOut>(`${STAMPED} WHERE name = ?`).get(own, name);
  }

  lifts(): Lifts {
    return Object.fromEntries(
      this.db.prepare<[], [string, string]>('SELECT name_hash, through FROM lifted_opt_outs').raw().all(),
    );
  }

  /** A change made here. A deletion lifts only the entry that it saw, so a colleague's later one outlives it. */
  apply(action: OptOutEvent['action'], optOuts: readonly OptOut[], actor: string): void {
    const earlier = this.db.prepare<[string], { scope: string; setAt: string }>(
      'SELECT scope, set_at AS setAt FROM opt_outs WHERE name = ?',
    );
    const lifted = this.db
      .prepare<[string], string>('SELECT through FROM lifted_opt_outs WHERE name_hash = sha256(?)')
      .pluck();
    const applyAll = this.db.transaction(() => {
      const lifts: Lifts = {};
      const stamped = optOuts.map((optOut) => {
        const before = earlier.get(optOut.name);
        const narrows = before?.scope === 'subtree' && optOut.scope === 'hosts';
        if (before && (action === 'deleted' || narrows)) lifts[sha256Of(optOut.name)] = before.setAt;
        const setAt = momentAfter(before?.setAt ?? lifted.get(optOut.name));
        return { ...optOut, setAt, setBy: null, subtreeAt: optOut.scope === 'subtree' ? setAt : null };
      });
      this.write(action, stamped, actor);
      this.lift(lifts);
    });
    applyAll.immediate();
  }

  /** A repeated request outlives a colleague's earlier deletion, as a new entry would. */
  renew(names: readonly string[]): void {
    const earlier = this.db.prepare<[string], string>('SELECT set_at FROM opt_outs WHERE name = ?').pluck();
    const restamp = this.db.prepare(
      "UPDATE opt_outs SET set_at = :at, set_by = NULL, subtree_at = iif(scope = 'subtree', :at, NULL) WHERE name = :name",
    );
    const renewAll = this.db.transaction(() => {
      for (const name of names) restamp.run({ name, at: momentAfter(earlier.get(name)) });
    });
    if (names.length > 0) renewAll.immediate();
  }

  /** Call it in a transaction. */
  write(
    action: OptOutEvent['action'],
    optOuts: readonly (Omit<StampedOptOut, 'setBy'> & { setBy: string | null })[],
    actor: string,
  ): void {
    const at = new Date().toISOString();
    const change = this.db.prepare(
      action === 'added'
        ? 'INSERT OR REPLACE INTO opt_outs VALUES (:name, :scope, :reason, :requestedOn, :setAt, :setBy, :subtreeAt)'
        : 'DELETE FROM opt_outs WHERE name = :name',
    );
    const record = this.db.prepare(
      `INSERT INTO opt_out_events (action, name, scope, reason, requested_on, at, actor)
       VALUES (:action, :name, :scope, :reason, :requestedOn, :at, :actor)`,
    );
    for (const optOut of optOuts) {
      change.run(optOut);
      record.run({ ...optOut, action, at, actor });
    }
  }

  lift(lifts: Lifts): void {
    const lift = this.db.prepare(
      'INSERT INTO lifted_opt_outs VALUES (?, ?) ON CONFLICT DO UPDATE SET through = max(through, excluded.through)',
    );
    for (const pair of Object.entries(lifts)) lift.run(pair);
  }
}
