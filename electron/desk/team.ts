import { createPrivateKey } from 'node:crypto';
import { sum } from '../../shared/basics/collections';
import { dayOf } from '../../shared/basics/days';
import { badInput, notFound } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { ActivityAnswer, ActivityQuestion } from '../../shared/desk/activity';
import { totalErased, hasErased, type RemovalStanding } from '../../shared/desk/desk';
import type { OptOut } from '../../shared/desk/opt-outs';
import type { SyncImport, TeamView } from '../../shared/desk/team';
import { jwkOf, signingKeyOf, thumbprint, type SigningKey } from '../identity/keys';
import type { ActivityStore } from '../store/activity-store';
import { OptOutStore } from '../store/opt-out-store';
import { inTransaction, type Database } from '../store/sqlite';
import { TeamStore } from '../store/team-store';
import { ThisMachine } from '../store/this-machine';
import { UnfinishedRemovals, nameCovering, tombstonesIn } from '../store/tombstones';
import type { Machine, SyncFile } from './sync-file';
import { whatWasRunning } from './what-was-running';

/** What this machine would pass on of its own and of others'. */
export type Shared = Omit<SyncFile, 'from'>;

/** Its removals are for the caller to apply. */
type Merge = Pick<SyncImport, 'optOuts' | 'keys' | 'confirmations' | 'retired'> & Pick<Shared, 'removals'>;

/** What stands before the seed in such a key. */
const ED25519_PKCS8 = Buffer.from('302e020100300506032b657004220420', 'hex');

/** What this machine shares with the others of its team, and what it knows of them. */
export class Team extends TeamStore<Machine> {
  private readonly optOuts = new OptOutStore(this.db);
  private readonly own = new ThisMachine(this.db);

  constructor(
    db: Database,
    private readonly activities: ActivityStore,
    private readonly declaredAddresses: () => string[],
  ) {
    super(db);
  }

  /** By its name or the start of its ID. Its keys stay known. */
  retire(nameOrId: string): Machine {
    const wanted = nameOrId.trim().toLowerCase();
    const [machine, another] = this.colleagues().filter(
      ({ uid, name }) => name.toLowerCase() === wanted || (wanted.length >= 8 && uid.startsWith(wanted)),
    );
    if (!machine)
      throw notFound(`No other machine is called ${quote(nameOrId)}. "canvass desk machines" lists them.`);
    if (another)
      throw badInput(
        `Several machines are called ${quote(nameOrId)}. Give the ID that "canvass desk machines" shows.`,
      );
    this.retireThrough(machine.uid, machine.version);
    return machine;
  }

  view(): TeamView {
    const { name, exportedAt, isOnly } = this.own.get();
    const removals = tombstonesIn(this.db);
    const colleagues = this.colleagues().map((machine) => ({
      uid: machine.uid,
      isRetired: this.isRetired(machine),
      name: machine.name,
      exportedAt: machine.exportedAt,
      keys: machine.keys.length,
      unconfirmedRemovals: removals.filter(({ uid }) => !machine.applied[uid]).length,
    }));
    return { name, exportedAt, isOnly, colleagues };
  }

  /** False until a colleague's team sync file has arrived, or the operator has said that there is no other machine. */
  areAllKnown(): boolean {
    return this.colleagues().length > 0 || this.own.get().isOnly;
  }

  declareOnlyMachine(isOnly: boolean): void {
    if (isOnly && this.active().length > 0)
      throw badInput('This machine has colleagues. Retire each that is no longer used.');
    this.own.setOnly(isOnly);
  }

  /** From the records of all the machines that are known. */
  whatWasRunning(question: ActivityQuestion): ActivityAnswer {
    const own = { ...this.own.get(), addresses: this.declaredAddresses(), activities: this.activities.all() };
    const others = this.colleagues().map((machine) => ({
      ...machine,
      // An earlier release forgot a crawl when it was deleted.
      completeSince: machine.completeSince === undefined ? machine.exportedAt : machine.completeSince,
      completeUntil: this.isRetired(machine) ? undefined : machine.exportedAt,
    }));
    return whatWasRunning(question, [own, ...others], this.areAllKnown());
  }

  /** The public keys of this machine and the active others, by their IDs. */
  syncKeys(): Map<string, string> {
    const all = [{ uid: this.own.get().uid, syncKey: this.syncKey().publicJwk.x }, ...this.active()];
    return new Map(all.flatMap(({ uid, syncKey }) => (syncKey ? [[uid, syncKey]] : [])));
  }

  syncKey(): SigningKey {
    const key = Buffer.concat([ED25519_PKCS8, this.own.syncSecret()]);
    return signingKeyOf(createPrivateKey({ key, format: 'der', type: 'pkcs8' }));
  }

  /** How many other machines are not known to have an entry of the opt-out list. */
  lacking({ name, scope }: OptOut): number {
    const additions = this.optOuts.additionsOf(name).filter((addition) => addition.scope === scope);
    const ownUid = this.own.get().uid;
    const hasOne = ({ uid, merged }: Machine): boolean =>
      additions.some(
        ({ madeBy, version, heldSince }) =>
          madeBy === uid || (merged[madeBy ?? ''] ?? -1) >= version || (merged[ownUid] ?? -1) >= heldSince,
      );
    return this.active().filter((machine) => !hasOne(machine)).length;
  }

  /** Each removal that covers a host, in the order in which they were applied here. */
  removalsOf(host: string): RemovalStanding[] {
    const removals = tombstonesIn(this.db).filter((removal) => nameCovering(removal, host));
    const [colleagues, active] = removals.length > 0 ? [this.colleagues(), this.active()] : [[], []];
    return removals.map((own) => {
      const applications = [own, ...colleagues.flatMap(({ applied }) => applied[own.uid] ?? [])];
      const fruitful = applications.filter(({ erased }) => hasErased(erased));
      const times = (fruitful.length > 0 ? fruitful : applications).map(({ at }) => Date.parse(at));
      return {
        uid: own.uid,
        name: nameCovering(own, host) ?? host,
        on: dayOf(new Date(Math.max(...times))),
        erased: totalErased(applications.map(({ erased }) => erased)),
        awaits: active.filter(({ applied }) => !applied[own.uid]).map(({ name }) => name),
        mayHoldMore: active.some(({ applied }) => applied[own.uid]?.holdsMore !== false),
      };
    });
  }

  /** The latest, but with all that the earlier ones erased. */
  removalOf(host: string): RemovalStanding | null {
    const removals = this.removalsOf(host);
    const last = removals.at(-1);
    if (!last) return null;
    const { awaits } = removals.reduce((most, each) =>
      each.awaits.length > most.awaits.length ? each : most,
    );
    return { ...last, erased: totalErased(removals.map(({ erased }) => erased)), awaits };
  }

  shared(): Shared {
    const removals = tombstonesIn(this.db).map(({ uid, nameHash, scope, madeAt }) => ({
      uid,
      nameHash,
      scope,
      madeAt,
    }));
    return { ...this.optOuts.state(), removals, machines: this.colleagues(), retired: this.retired() };
  }

  /** `heldHosts` are those of which anything is stored here. */
  export(signing: Pick<Machine, 'keys' | 'origins'>, heldHosts: readonly string[], name?: string): SyncFile {
    const applied: Machine['applied'] = {};
    for (const removal of tombstonesIn(this.db)) {
      const holdsMore = heldHosts.some((host) => nameCovering(removal, host));
      applied[removal.uid] = { at: removal.at, erased: removal.erased, holdsMore };
    }
    // Read second, so that a removal which begins meanwhile is not told as complete.
    for (const { uid } of new UnfinishedRemovals(this.db).all()) delete applied[uid];
    return inTransaction(this.db, () => {
      const own = this.own.get();
      const shared = this.shared();
      const machine: Machine = {
        uid: own.uid,
        name: name?.trim() || own.name,
        version: this.own.nextVersion(),
        exportedAt: new Date().toISOString(),
        ...signing,
        addresses: this.declaredAddresses(),
        activities: this.activities.all(),
        completeSince: own.completeSince,
        syncKey: this.syncKey().publicJwk.x,
        applied,
        merged: Object.fromEntries(shared.machines.map(({ uid, version }) => [uid, version])),
      };
      this.own.noteExport(machine.name, machine.exportedAt);
      return { from: own.uid, ...shared, machines: [machine, ...shared.machines] };
    });
  }

  /** All but the removals, in one transaction. A preview does the same, and rolls it back. */
  merge(shared: Shared, actor: string, isPreview = false): Merge {
    const mergeAll = (): Merge => {
      const ownUid = this.own.get().uid;
      const before = new Map(this.colleagues().map((machine) => [machine.uid, machine]));
      const known = new Set(tombstonesIn(this.db).map(({ uid }) => uid));
      for (const machine of shared.machines) {
        // A folder that was put back to an earlier state learns how far it had counted.
        if (machine.uid === ownUid) this.own.nextVersion(machine.version);
        else this.put(machine);
      }
      if (shared.machines.some(({ uid }) => uid !== ownUid)) this.own.setOnly(false);
      const wereActive = this.active();
      for (const [uid, through] of Object.entries(shared.retired)) this.retireThrough(uid, through);
      const newKeys = ({ uid, name, keys }: Machine): Merge['keys'] =>
        keys
          .filter((x) => !before.get(uid)?.keys.includes(x))
          .map((x) => ({ machine: name, id: thumbprint(jwkOf(x)) }));
      const newConfirmations = ({ uid, applied }: Machine): number =>
        Object.keys(applied).filter((removal) => known.has(removal) && !before.get(uid)?.applied[removal])
          .length;
      return {
        optOuts: this.optOuts.merge(shared, actor),
        removals: shared.removals.filter(({ uid }) => !known.has(uid)),
        retired: wereActive.filter((machine) => this.isRetired(machine)).map(({ name }) => name),
        keys: this.colleagues().flatMap(newKeys),
        confirmations: sum(this.colleagues(), newConfirmations),
      };
    };
    return inTransaction(this.db, mergeAll, isPreview);
  }
}
