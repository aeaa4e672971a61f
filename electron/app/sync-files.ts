import type { SyncImport } from '../../shared/desk/team';
import type { OptOuts } from '../desk/opt-outs';
import type { Records } from '../desk/records';
import type { SignatureChecks } from '../desk/signature-checks';
import type { Shared, Team } from '../desk/team';
import type { Machine } from '../store/team-store';
import { nameCovering } from '../store/tombstones';
import type { Removals } from './removals';

export interface SyncFilesParts {
  team: Team;
  optOuts: OptOuts;
  records: Records;
  removals: Removals;
  signatureChecks: SignatureChecks;
}

/** Loaded on demand, so that a crawl does not wait for the schema library. */
const format = (): Promise<typeof import('../desk/sync-file')> => import('../desk/sync-file');

/** The file by which the machines of a team share opt-outs, removals and public keys. */
export class SyncFiles {
  constructor(private readonly parts: SyncFilesParts) {}

  /** `name` renames this machine. */
  async export(name?: string): Promise<string> {
    const { team, signatureChecks } = this.parts;
    const { keys, agentOrigins } = signatureChecks.ownSide();
    const signing = {
      keys: keys.map(({ publicJwk }) => publicJwk.x),
      origins: [...agentOrigins],
      ...signatureChecks.ownActivity(),
    };
    return (await format()).writeSyncFile(team.export(signing, name));
  }

  async import(bytes: Uint8Array, isPreview: boolean): Promise<SyncImport> {
    const file = (await format()).readSyncFile(bytes);
    const { name: from, exportedAt } = file.machines.find(({ uid }) => uid === file.from) as Machine;
    return { from, exportedAt, ...(await this.merge(file, `team sync file of ${from}`, isPreview)) };
  }

  /** Takes over the opt-outs, removals and colleagues of the data folder that was in use before. */
  async adopt(shared: Shared): Promise<void> {
    await this.merge(shared, 'the previous data folder', false);
  }

  private async merge(
    shared: Shared,
    actor: string,
    isPreview: boolean,
  ): Promise<Omit<SyncImport, 'from' | 'exportedAt'>> {
    const { team, optOuts, records, removals, signatureChecks } = this.parts;
    // The opt-outs come first, so that a running crawl cannot store a card again behind its removal.
    const merge = team.merge(shared, actor, isPreview);
    optOuts.refresh();
    if (!isPreview && merge.keys.length > 0) signatureChecks.withdrawDenials();
    const hosts = merge.removals.length > 0 ? records.heldHosts() : [];
    const arrivals = merge.removals.map((removal) => {
      const host = hosts.find((held) => nameCovering(removal, held));
      return {
        tombstone: { ...removal, at: new Date().toISOString() },
        name: host ? nameCovering(removal, host) : null,
      };
    });
    const held = arrivals
      .flatMap(({ name }) => (name ? records.holdings(name) : []))
      .filter(({ cards, probes, visits }) => cards.length + probes.length + visits.length > 0);
    const applied = isPreview ? { receipts: [], problems: [] } : await removals.apply(arrivals);
    return { ...merge, removals: { count: arrivals.length, held }, ...applied };
  }
}
