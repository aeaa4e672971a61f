// The owner of a removal. These are all the places that it must reach, in order:
//
//  1. The opt-out list, so that a running crawl cannot store the card again behind it.
//  2. Every table that `TABLE_POLICIES` gives an eraser: cards, saved probes, visits and audit entries.
//  3. The database's free pages and write-ahead log.
//  4. Every backup that `findBackups` finds. What it cannot clear is named in the receipt and the reply.
//  5. The cases about the site, which record it.
//  6. What any process still has in memory: probes and running visits. They watch `count`.
//  7. The team's other machines, by the next team sync file, and any backup that is restored later. Both go by its tombstone.
//
// Steps 2 to 4 run in a thread of their own, in backup/removal.ts.
import type { Receipt, RemovalPreview } from '../../shared/desk/desk';
import { describeRemoved } from '../../shared/desk/descriptions';
import type { Backups } from '../backup/backups';
import { withoutWww } from '../base/names';
import { scopeFor } from '../base/public-suffix';
import type { Cases } from '../desk/cases';
import type { OptOuts } from '../desk/opt-outs';
import type { Records } from '../desk/records';
import type { Team } from '../desk/team';
import { requireSite } from '../desk/typed-names';
import type { Database } from '../store/sqlite';
import { removalCount, tombstoneFor, type Tombstone } from '../store/tombstones';

interface Removal {
  tombstone: Tombstone;
  /** Null if it came as a hash that matches nothing here. */
  name: string | null;
  caseId?: number;
  /** Set unless it came from another machine. */
  isOwn?: true;
}

export class Removals {
  constructor(
    private readonly records: Records,
    private readonly optOuts: OptOuts,
    private readonly backups: Backups,
    private readonly cases: Cases,
    private readonly team: Team,
    private readonly db: Database,
  ) {}

  /** It rises with each removal, in whichever process. */
  count(): number {
    return removalCount(this.db);
  }

  preview(entry: string): RemovalPreview {
    return {
      ...this.records.holdings(requireSite(entry)),
      backups: this.backups.all().map(({ path }) => path),
    };
  }

  async remove(entry: string, { optOut, caseId }: { optOut: boolean; caseId?: number }): Promise<Receipt> {
    const name = requireSite(entry);
    const bare = withoutWww(name);
    const requestedOn = caseId === undefined ? undefined : this.cases.stored(caseId).receivedOn;
    if (optOut)
      this.optOuts.add([
        { entry: `www.${bare}`, reason: caseId ? `Removal, case ${caseId}` : 'Removal', requestedOn },
      ]);
    const tombstone = tombstoneFor(bare, scopeFor(bare, false));
    const { receipts } = await this.apply([{ tombstone, name, caseId, isOwn: true }]);
    return receipts[0] as Receipt;
  }

  /** Applies a batch in one pass, and gives a receipt for each removal whose name is known. */
  async apply(removals: readonly Removal[]): Promise<{ receipts: Receipt[]; problems: string[] }> {
    if (removals.length === 0) return { receipts: [], problems: [] };
    const { erased, problems, ...cleared } = await this.backups.scrubEverywhere(
      removals.map(({ tombstone }) => tombstone),
    );
    const receipts: Omit<Receipt, 'remains'>[] = [];
    for (const [index, { tombstone, name, caseId, isOwn }] of removals.entries()) {
      const took = erased[index];
      if (!name || !took) continue;
      const receipt = {
        name,
        at: tombstone.at,
        removed: { ...took, ...cleared },
        optOut: this.optOuts.covering(name),
        problems,
        awaits: this.team.removalOf(name)?.awaits ?? [],
      };
      this.recordInCases(receipt, isOwn && tombstone.uid, caseId);
      receipts.push(receipt);
    }
    const placesOf =
      receipts.length > 0 ? await this.records.places(receipts.map(({ name }) => name)) : () => [];
    return {
      receipts: receipts.map((receipt) => ({ ...receipt, remains: placesOf(receipt.name) })),
      problems,
    };
  }

  /** Wherever it was made from, it belongs in every unclosed case about the site. */
  private recordInCases(
    { name, removed, optOut, problems }: Omit<Receipt, 'remains'>,
    removal?: string,
    caseId?: number,
  ): void {
    const text = `Removed ${describeRemoved(removed)} for ${name}${optOut ? ', which is opted out' : ''}${problems.length > 0 ? `. NOT complete: ${problems.join(' ')}` : ''}`;

    const unclosed = this.records.casesAbout(name).filter(({ state }) => state !== 'closed');
    for (const id of new Set([caseId ?? [], unclosed.map(({ id }) => id)].flat()))
      this.cases.record(id, { action: 'removed', text, name, removal });
  }
}
