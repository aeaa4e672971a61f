import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { OptOut, OptOutEvent } from '../../shared/desk/opt-outs';
import { inTransaction, type Database } from './sqlite';
import { ThisMachine } from './this-machine';

const COLUMNS = 'name, scope, reason, requested_on';
const ADDITIONS = `id, version, made_by, ${COLUMNS}`;

const CANCEL = `INSERT INTO cancelled_opt_outs VALUES (?, ?) ON CONFLICT DO UPDATE SET through = excluded.through WHERE excluded.through > through`;
const UNCONFIRM = 'UPDATE opt_out_additions SET held_since = ? WHERE id = ?';
const DROP = 'DELETE FROM opt_out_additions WHERE id = ? AND version <= ? RETURNING name';
const ADD = `
  INSERT OR REPLACE INTO opt_out_additions
  SELECT :id, :version, :madeBy, :name, :scope, :reason, :requestedOn,
    coalesce((SELECT held_since FROM opt_out_additions WHERE id = :id AND scope = :scope), :heldSince)
  WHERE :version > coalesce((SELECT through FROM cancelled_opt_outs WHERE id = :id), -1)
    AND :version > coalesce((SELECT version FROM opt_out_additions WHERE id = :id), -1)`;
const LAST_EVENT = `SELECT action, ${COLUMNS} FROM opt_out_events WHERE name = ? ORDER BY id DESC LIMIT 1`;

/** One machine's request that a name be left alone. Its version rises each time that machine repeats or edits it. */
export interface Addition extends OptOut {
  id: string;
  version: number;
  /** Null if it is older than machines' IDs. */
  madeBy: string | null;
}

/** A name is on the list while it has an addition that is not cancelled. No clock plays a part. */
export interface OptOutState {
  additions: Addition[];
  /** By an addition's ID, the version up to which it is cancelled. A deletion cancels only what it saw. */
  cancelled: Record<string, number>;
}

export type OptOutDifference = Record<'added' | 'changed' | 'lifted', OptOut[]>;

/** The latest reason and date win, and so does the wider scope: an entry for two hosts must not undo one for a whole suffix. */
function entryOf(latestFirst: readonly Addition[]): OptOut | undefined {
  const [latest] = latestFirst;
  const scope = latestFirst.some((addition) => addition.scope === 'subtree') ? 'subtree' : 'hosts';
  return latest && { name: latest.name, scope, reason: latest.reason, requestedOn: latest.requestedOn };
}

/** Every change to the list is also an event, which is both its history and how other processes learn of it. */
export class OptOutStore {
  constructor(private readonly db: Database) {}

  /** Newest first. */
  all(): OptOut[] {
    return this.db.rows('SELECT * FROM opt_outs ORDER BY requested_on DESC, name');
  }

  snapshot(): { optOuts: OptOut[]; lastEvent: number } {
    return this.db.transaction(() => ({
      optOuts: this.all(),
      lastEvent: this.db.value<number>('SELECT max(id) FROM opt_out_events') ?? 0,
    }))();
  }

  eventsAfter(id: number): (OptOutEvent & { id: number })[] {
    return this.db.rows('SELECT * FROM opt_out_events WHERE id > ? ORDER BY id', id);
  }

  /** Newest first. */
  history(limit: number): OptOutEvent[] {
    return this.db.rows(
      `SELECT action, ${COLUMNS}, at, actor FROM opt_out_events ORDER BY id DESC LIMIT ?`,
      limit,
    );
  }

  /** `schema` can name an attached database. */
  state(schema = 'main'): OptOutState {
    const cancelled = this.db.prepare<[], [string, number]>(
      `SELECT id, through FROM ${schema}.cancelled_opt_outs`,
    );
    return {
      additions: this.db.rows(`SELECT ${ADDITIONS} FROM ${schema}.opt_out_additions ORDER BY id`),
      cancelled: Object.fromEntries(cancelled.raw().all()),
    };
  }

  /** `heldSince` is this machine's version when it first had each. */
  additionsOf(name: string): (Addition & { heldSince: number })[] {
    return this.db.rows('SELECT * FROM opt_out_additions WHERE name = ? ORDER BY version DESC, id', name);
  }

  /** A change made here. Adding an entry that is there already makes it outlive a colleague's earlier deletion. */
  apply(action: OptOutEvent['action'], optOuts: readonly OptOut[], actor: string): void {
    if (optOuts.length === 0) return;
    inTransaction(this.db, () => {
      const machine = new ThisMachine(this.db);
      const [madeBy, version] = [machine.get().uid, machine.nextVersion()];
      const change: OptOutState = { additions: [], cancelled: {} };
      const lastOfEach = new Map(optOuts.map((each) => [each.name, each]));
      for (const { name, scope, reason, requestedOn } of lastOfEach.values()) {
        const seen = this.additionsOf(name);
        for (const each of seen)
          if (action === 'deleted' || (scope === 'hosts' && each.scope === 'subtree'))
            change.cancelled[each.id] = each.version;
        const id = seen.find((each) => each.madeBy === madeBy)?.id ?? randomBytes(12).toString('hex');
        if (action === 'added')
          change.additions.push({ id, version, madeBy, name, scope, reason, requestedOn });
      }
      this.merge(change, actor);
    });
  }

  /** Each part takes a maximum, so neither the order of merging nor a repeat can matter. Call it in a transaction. */
  merge({ additions, cancelled }: OptOutState, actor: string): OptOutDifference {
    const { db } = this;
    const newest = additions.reduce((most, { version }) => Math.max(most, version), 0);
    const heldSince = new ThisMachine(db).nextVersion(newest);
    const touched = new Set<string>();
    for (const [id, through] of Object.entries(cancelled)) {
      // A repeated request keeps its confirmations, unless a machine has deleted the earlier one.
      if (db.run(CANCEL, id, through).changes > 0) db.run(UNCONFIRM, heldSince, id);
      for (const name of db.values<string>(DROP, id, through)) touched.add(name);
    }
    for (const addition of additions)
      if (db.run(ADD, { ...addition, heldSince }).changes > 0) touched.add(addition.name);
    return this.updateList(touched, actor);
  }

  private updateList(names: ReadonlySet<string>, actor: string): OptOutDifference {
    const { db } = this;
    const at = new Date().toISOString();
    const difference: OptOutDifference = { added: [], changed: [], lifted: [] };
    for (const name of names) {
      const [before] = db.rows<OptOut>('SELECT * FROM opt_outs WHERE name = ?', name);
      const after = entryOf(this.additionsOf(name));
      const entry = after ?? before;
      if (!entry || isDeepStrictEqual(before, after)) continue;
      if (before) db.run('DELETE FROM opt_outs WHERE name = ?', name);
      if (after) db.insert('opt_outs', after);
      const event = { action: after ? 'added' : 'deleted', ...entry };
      // A restore brings a name's history along.
      if (!isDeepStrictEqual(db.rows(LAST_EVENT, name), [event]))
        db.insert('opt_out_events', { ...event, at, actor });
      difference[!after ? 'lifted' : before ? 'changed' : 'added'].push(entry);
    }
    return difference;
  }
}
