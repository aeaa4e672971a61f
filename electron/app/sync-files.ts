import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { holdsAny } from '../../shared/desk/desk';
import type { OptOut } from '../../shared/desk/opt-outs';
import type { SyncImport } from '../../shared/desk/team';
import type { Backups } from '../backup/backups';
import type { OptOuts } from '../desk/opt-outs';
import type { Records } from '../desk/records';
import type { SignatureChecks } from '../desk/signature-checks';
import type { Machine, SyncFile } from '../desk/sync-file';
import type { Shared, Team } from '../desk/team';
import { nameCovering } from '../store/tombstones';
import type { Removals } from './removals';

/** Loaded on demand, so that a crawl does not wait for the schema library. */
const format = (): Promise<typeof import('../desk/sync-file')> => import('../desk/sync-file');

/** The file by which the machines of a team share opt-outs, removals and public keys. */
export class SyncFiles {
  constructor(
    private readonly team: Team,
    private readonly optOuts: OptOuts,
    private readonly records: Records,
    private readonly removals: Removals,
    private readonly signatureChecks: SignatureChecks,
    private readonly backups: Backups,
  ) {}

  /** `name` renames this machine. */
  async export(name?: string): Promise<string> {
    return (await format()).writeSyncFile(this.content(name), this.team.syncKey().privateKey);
  }

  content(name?: string): SyncFile {
    const { keys, agentOrigins } = this.signatureChecks.ownSide();
    const signing = { keys: keys.map(({ publicJwk }) => publicJwk.x), origins: [...agentOrigins] };
    return this.team.export(signing, this.records.hostsWithContent(), name);
  }

  /** Once there is a team, a file that no known machine has signed erases and lifts nothing without `isConfirmed`. */
  async import(bytes: Uint8Array, isPreview: boolean, isConfirmed = false): Promise<SyncImport> {
    const { isSignedBy, ...file } = (await format()).readSyncFile(bytes);
    const { name: from, exportedAt, syncKey } = file.machines.find(({ uid }) => uid === file.from) as Machine;
    const knownKeys = this.team.syncKeys();
    const key = knownKeys.get(file.from) ?? syncKey;
    if (key && !isSignedBy(key))
      throw badInput(
        `This team sync file claims to be from ${quote(from)}, but does not have that machine's signature. Nothing was changed. Ask for a new one. If that machine's data folder was replaced, retire it first.`,
      );
    const isTrusted = knownKeys.has(file.from);
    // Only a known machine is believed about another, and nobody can change a machine's key.
    file.machines = file.machines.filter(
      ({ uid, syncKey: claimed }) => !knownKeys.has(uid) || (isTrusted && claimed === knownKeys.get(uid)),
    );

    const actor = `team sync file of ${from}`;
    const preview =
      !isTrusted && this.team.colleagues().length > 0 ? await this.merge(file, actor, true) : null;
    const isNarrowed = ({ name, scope }: OptOut): boolean =>
      scope === 'hosts' && this.optOuts.covering(name)?.scope === 'subtree';
    const isHarmful =
      preview &&
      (preview.removals.held.length > 0 ||
        (preview.removals.count > 0 && this.backups.all().length > 0) ||
        preview.optOuts.lifted.length > 0 ||
        preview.optOuts.changed.some(isNarrowed));
    const doubt = isHarmful
      ? `This file ${key ? 'comes from a machine whose key is not known here' : 'is not signed'}, and it would erase content or lift an opt-out. Make sure that a colleague sent it.`
      : null;
    if (doubt && !isPreview && !isConfirmed)
      throw badInput(
        `${doubt} Nothing was changed.`,
        `See what it does with --dry-run, and confirm with --yes.`,
      );
    return { from, exportedAt, doubt, ...(await this.merge(file, actor, isPreview)) };
  }

  /** Takes over the opt-outs, removals and colleagues of the data folder that was in use before. */
  async adopt(shared: Shared): Promise<void> {
    await this.merge(shared, 'the previous data folder', false);
  }

  private async merge(
    shared: Shared,
    actor: string,
    isPreview: boolean,
  ): Promise<Omit<SyncImport, 'from' | 'exportedAt' | 'doubt'>> {
    // The opt-outs come first, so that a running crawl cannot store a card again behind its removal.
    const merge = this.team.merge(shared, actor, isPreview);
    this.optOuts.refresh();
    if (!isPreview && merge.keys.length > 0) this.signatureChecks.withdrawDenials();
    const hosts = merge.removals.length > 0 ? this.records.heldHosts() : [];
    const arrivals = merge.removals.map((removal) => {
      const host = hosts.find((held) => nameCovering(removal, held));
      return {
        tombstone: { ...removal, at: new Date().toISOString() },
        name: host ? nameCovering(removal, host) : null,
      };
    });
    const held = arrivals.flatMap(({ name }) => (name ? this.records.holdings(name) : [])).filter(holdsAny);
    const applied = isPreview ? { receipts: [], problems: [] } : await this.removals.apply(arrivals);
    return { ...merge, removals: { count: arrivals.length, held }, ...applied };
  }
}
