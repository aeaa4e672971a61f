import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Statement } from 'better-sqlite3';
import type { OptOut, OptOutEvent } from '../../shared/desk/opt-outs';
import type { Database } from './sqlite';
import { ThisMachine } from './this-machine';

const COLUMNS = 'name, scope, reason, requested_on AS requestedOn';
const ADDITIONS = `id, version, made_by AS madeBy, ${COLUMNS}`;

export type NumberedEvent = OptOutEvent & { id: number };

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
  private byName?: Statement<[string], Addition & { heldSince: number }>;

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

  /** `schema` can name an attached database. */
  state(schema = 'main'): OptOutState {
    return {
      additions: this.db
        .prepare<[], Addition>(`SELECT ${ADDITIONS} FROM ${schema}.opt_out_additions ORDER BY id`)
        .all(),
      cancelled: Object.fromEntries(
        this.db
          .prepare<[], [string, number]>(`SELECT id, through FROM ${schema}.cancelled_opt_outs`)
          .raw()
          .all(),
      ),
    };
  }

  /** `heldSince` is this machine's version when it first had each. */
  additionsOf(name: string): (Addition & { heldSince: number })[] {
    return (this.byName ??= this.db.prepare(
      `SELECT ${ADDITIONS}, held_since AS heldSince FROM opt_out_additions WHERE name = ? ORDER BY version DESC, id`,
    )).all(name);
  }

  /** A change made here. Adding an entry that is there already makes it outlive a colleague's earlier deletion. */
  apply(action: OptOutEvent['action'], optOuts: readonly OptOut[], actor: string): void {
    const applyAll = this.db.transaction(() => {
      const machine = new ThisMachine(this.db);
      const [madeBy, version] = [machine.get().uid, machine.nextVersion()];
      const change: OptOutState = { additions: [], cancelled: {} };
      for (const { name, scope, reason, requestedOn } of new Map(
        optOuts.map((each) => [each.name, each]),
      ).values()) {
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
    if (optOuts.length > 0) applyAll.immediate();
  }

  /** Each part takes a maximum, so neither the order of merging nor a repeat can matter. Call it in a transaction. */
  merge({ additions, cancelled }: OptOutState, actor: string): OptOutDifference {
    const { db } = this;
    const newest = additions.reduce((most, { version }) => Math.max(most, version), 0);
    const heldSince = new ThisMachine(db).nextVersion(newest);
    const cancel = db.prepare(
      'INSERT INTO cancelled_opt_outs VALUES (?, ?) ON CONFLICT DO UPDATE SET through = excluded.through WHERE excluded.through > through',
    );
    const drop = db
      .prepare<[{ id: string; through: number }], string>(
        `DELETE FROM opt_out_additions WHERE id = :id AND version <= :through RETURNING name`,
      )
      .pluck();
    const add = db.prepare(
      `INSERT OR REPLACE INTO opt_out_additions
       SELECT :id, :version, :madeBy, :name, :scope, :reason, :requestedOn,
         coalesce((SELECT held_since FROM opt_out_additions WHERE id = :id AND scope = :scope), :heldSince)
       WHERE :version > coalesce((SELECT through FROM cancelled_opt_outs WHERE id = :id), -1)
         AND :version > coalesce((SELECT version FROM opt_out_additions WHERE id = :id), -1)`,
    );
    // A repeated request keeps its confirmations, unless a machine has deleted the earlier one.
    const unconfirm = db.prepare(`UPDATE opt_out_additions SET held_since = :heldSince WHERE id = :id`);
    const touched = new Set<string>();
    for (const [id, through] of Object.entries(cancelled)) {
      if (cancel.run(id, through).changes > 0) unconfirm.run({ id, heldSince });
      for (const name of drop.all({ id, through })) touched.add(name);
    }
    for (const addition of additions)
      if (add.run({ ...addition, heldSince }).changes > 0) touched.add(addition.name);
    return this.updateList(touched, actor);
  }

  private updateList(names: ReadonlySet<string>, actor: string): OptOutDifference {
    const { db } = this;
    const at = new Date().toISOString();
    const read = db.prepare<[string], OptOut>(`SELECT ${COLUMNS} FROM opt_outs WHERE name = ?`);
    const write = {
      added: db.prepare('INSERT OR REPLACE INTO opt_outs VALUES (:name, :scope, :reason, :requestedOn)'),
      deleted: db.prepare('DELETE FROM opt_outs WHERE name = :name'),
    };
    const record = db.prepare(
      `INSERT INTO opt_out_events (action, name, scope, reason, requested_on, at, actor)
       VALUES (:action, :name, :scope, :reason, :requestedOn, :at, :actor)`,
    );
    const lastEvent = db.prepare(
      `SELECT action, ${COLUMNS} FROM opt_out_events WHERE name = ? ORDER BY id DESC`,
    );
    const difference: OptOutDifference = { added: [], changed: [], lifted: [] };
    for (const name of names) {
      const [before, after] = [read.get(name), entryOf(this.additionsOf(name))];
      const entry = after ?? before;
      if (!entry || isDeepStrictEqual(before, after)) continue;
      const action = after ? 'added' : 'deleted';
      write[action].run(entry);
      // A restore brings a name's history along.
      if (!isDeepStrictEqual(lastEvent.get(name), { action, ...entry }))
        record.run({ ...entry, action, at, actor });
      difference[!after ? 'lifted' : before ? 'changed' : 'added'].push(entry);
    }
    return difference;
  }
}
