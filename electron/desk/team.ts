import { isDeepStrictEqual } from 'node:util';
import { sum } from '../../shared/basics/collections';
import { dayOf, momentAfter } from '../../shared/basics/days';
import type { Erased, RemovalStanding } from '../../shared/desk/desk';
import type { OptOut } from '../../shared/desk/opt-outs';
import type { DeskImport, TeamView } from '../../shared/desk/team';
import { thumbprint, type PublicJwk } from '../identity/keys';
import { OptOutStore, type StampedOptOut } from '../store/opt-out-store';
import type { Database } from '../store/sqlite';
import { TeamStore, type Machine } from '../store/team-store';
import { UnfinishedRemovals, appliedRemovalsIn, nameCovering } from '../store/tombstones';
import type { DeskFile } from './desk-file';
import { mergeDesks, type DeskState, type SharedRemoval } from './desk-state';

/** Which machines a reply can speak for. */
export interface Reach {
  /** This one, and those that it has heard from. */
  machines: number;
  /** False if there are signs of others: this one has sent a desk file and had none back, or has never crawled. */
  areAllKnown: boolean;
}

export type Merge = Pick<DeskImport, 'from' | 'exportedAt' | 'optOuts' | 'keys' | 'confirmations'> & {
  /** These are for the caller to apply. */
  removals: SharedRemoval[];
};

export const jwkOf = (x: string): PublicJwk => ({ kty: 'OKP', crv: 'Ed25519', x });

const unstamped = ({ name, scope, reason, requestedOn }: OptOut): OptOut => ({
  name,
  scope,
  reason,
  requestedOn,
});

export const hasErased = (erased: Erased | null): boolean => Object.values(erased ?? {}).some(Boolean);

/** What this machine shares with the others of its team, and what it knows of them. */
export class Team {
  private readonly store: TeamStore;
  private readonly optOuts: OptOutStore;

  constructor(
    private readonly db: Database,
    private readonly hasCrawled: () => boolean,
  ) {
    this.store = new TeamStore(db);
    this.optOuts = new OptOutStore(db);
  }

  colleagues(): Machine[] {
    return this.store.colleagues();
  }

  view(): TeamView {
    const { name, exportedAt } = this.store.own();
    const removals = appliedRemovalsIn(this.db);
    const colleagues = this.colleagues().map(({ keys, applied, ...machine }) => ({
      name: machine.name,
      exportedAt: machine.exportedAt,
      keys: keys.length,
      unconfirmedRemovals: removals.filter(({ uid }) => !applied[uid]).length,
    }));
    return { name, exportedAt, colleagues };
  }

  reach(): Reach {
    const others = this.colleagues().length;
    return {
      machines: 1 + others,
      areAllKnown: others > 0 || (this.hasCrawled() && this.store.own().exportedAt === null),
    };
  }

  /** How many other machines are not known to have an entry of the opt-out list. */
  lacking({ name }: OptOut): number {
    const { setBy = '', setAt = '' } = this.optOuts.stampOf(name, this.store.own().uid) ?? {};
    return this.colleagues().filter(({ uid, merged }) => uid !== setBy && (merged[setBy] ?? '') < setAt)
      .length;
  }

  removalOf(host: string): RemovalStanding | null {
    const removals = appliedRemovalsIn(this.db).filter((removal) => nameCovering(removal, host));
    const last = removals.at(-1);
    if (!last) return null;
    const colleagues = this.colleagues();
    const applications = removals.flatMap((own) => [
      own,
      ...colleagues.flatMap(({ applied }) => applied[own.uid] ?? []),
    ]);
    const fruitful = applications.filter(({ erased }) => hasErased(erased));
    const total = (part: keyof Erased): number => sum(fruitful, ({ erased }) => erased?.[part] ?? 0);
    const times = (fruitful.length > 0 ? fruitful : applications).map(({ at }) => Date.parse(at));
    return {
      name: nameCovering(last, host) ?? host,
      on: dayOf(new Date(Math.max(...times))),
      erased:
        fruitful.length === 0 && applications.some(({ erased }) => !erased)
          ? null
          : { cards: total('cards'), probes: total('probes'), auditEntries: total('auditEntries') },
      awaits: colleagues.filter(({ applied }) => !applied[last.uid]).map(({ name }) => name),
    };
  }

  export(signing: Pick<Machine, 'keys' | 'origins'>, name?: string): DeskFile {
    const write = this.db.transaction(() => {
      const own = this.store.own();
      const state = this.state();
      const unfinished = new Set(new UnfinishedRemovals(this.db).all().map(({ uid }) => uid));
      // No entry may seem later than the file that carries it.
      const latest = state.optOuts.reduce(
        (time, { setBy, setAt }) => (setBy === own.uid && setAt > time ? setAt : time),
        own.exportedAt ?? '',
      );
      const machine: Machine = {
        uid: own.uid,
        name: name?.trim() || own.name,
        exportedAt: momentAfter(latest),
        ...signing,
        applied: Object.fromEntries(
          appliedRemovalsIn(this.db).flatMap(({ uid, at, erased }) =>
            unfinished.has(uid) ? [] : [[uid, { at, erased }]],
          ),
        ),
        merged: Object.fromEntries(state.machines.map(({ uid, exportedAt }) => [uid, exportedAt])),
      };
      this.store.noteExport(machine);
      return { from: own.uid, ...state, machines: [machine, ...state.machines] };
    });
    return write.immediate();
  }

  /** All but the removals, in one transaction. */
  merge(file: DeskFile, isPreview: boolean): Merge {
    const work = this.db.transaction((): Merge => {
      const ownUid = this.store.own().uid;
      const before = this.state();
      const after = mergeDesks(before, {
        ...file,
        machines: file.machines.filter(({ uid }) => uid !== ownUid),
      });
      const { name: from, exportedAt } = file.machines.find(({ uid }) => uid === file.from) as Machine;
      const { added, changed, reworded, lifted } = entryChanges(before.optOuts, after.optOuts);
      if (!isPreview) {
        const actor = `desk file of ${from}`;
        this.optOuts.write('added', [...added, ...changed], actor);
        this.optOuts.write('deleted', lifted, actor);
        this.optOuts.lift(after.lifts);
        for (const machine of after.machines) this.store.put(machine);
      }
      const known = new Set(before.removals.map(({ uid }) => uid));
      const news = after.machines.map((machine) => newsOf(machine, before.machines, known));
      return {
        from,
        exportedAt,
        optOuts: {
          added: added.map(unstamped),
          changed: reworded.map(unstamped),
          lifted: lifted.map(unstamped),
        },
        removals: after.removals.filter(({ uid }) => !known.has(uid)),
        keys: news.flatMap(({ keys }) => keys),
        confirmations: sum(news, ({ confirmations }) => confirmations),
      };
    });
    return isPreview ? work() : work.immediate();
  }

  private state(): DeskState {
    return {
      optOuts: this.optOuts.stamped(this.store.own().uid),
      lifts: this.optOuts.lifts(),
      removals: appliedRemovalsIn(this.db).map(({ uid, nameHash, scope, madeAt }) => ({
        uid,
        nameHash,
        scope,
        madeAt,
      })),
      machines: this.colleagues(),
    };
  }
}

function entryChanges(
  before: readonly StampedOptOut[],
  after: readonly StampedOptOut[],
): Record<keyof Merge['optOuts'] | 'reworded', StampedOptOut[]> {
  const [had, has] = [before, after].map((entries) => new Map(entries.map((entry) => [entry.name, entry])));
  const differing = (part: (entry: StampedOptOut) => OptOut): StampedOptOut[] =>
    after.filter((entry) => !isDeepStrictEqual(part(had?.get(entry.name) ?? entry), part(entry)));
  return {
    added: after.filter(({ name }) => !had?.has(name)),
    changed: differing((entry) => entry),
    // One that was only renewed is no news.
    reworded: differing(unstamped),
    lifted: before.filter(({ name }) => !has?.has(name)),
  };
}

function newsOf(
  machine: Machine,
  earlier: readonly Machine[],
  removals: ReadonlySet<string>,
): Pick<Merge, 'keys' | 'confirmations'> {
  const was = earlier.find(({ uid }) => uid === machine.uid);
  return {
    keys: machine.keys
      .filter((x) => !was?.keys.includes(x))
      .map((x) => ({ machine: machine.name, id: thumbprint(jwkOf(x)) })),
    confirmations: Object.keys(machine.applied).filter((uid) => removals.has(uid) && !was?.applied[uid])
      .length,
  };
}
