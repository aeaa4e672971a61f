import type { Receipt, RemovalPreview } from '../../shared/desk';
import { describeRemoved } from '../../shared/receipt';
import type { Backups } from '../backup/backups';
import { withoutWww } from '../census/names';
import { scopeFor } from '../census/opt-out-scope';
import type { CaseStore } from '../store/case-store';
import { tombstoneFor } from '../store/tombstones';
import type { Cases } from './cases';
import type { OptOuts } from './opt-outs';
import type { Records } from './records';
import { requireName } from './typed-names';

export interface RemovalsParts {
  records: Records;
  optOuts: OptOuts;
  backups: Backups;
  cases: Cases;
  caseStore: CaseStore;
}

export class Removals {
  constructor(private readonly parts: RemovalsParts) {}

  preview(entry: string): RemovalPreview {
    return {
      ...this.parts.records.holdings(requireName(entry)),
      backups: this.parts.backups.all().map(({ path }) => path),
    };
  }

  async remove(entry: string, { optOut, caseId }: { optOut: boolean; caseId?: number }): Promise<Receipt> {
    const { optOuts, backups, cases } = this.parts;
    const name = requireName(entry);
    const bare = withoutWww(name);
    const requestedOn = caseId === undefined ? undefined : cases.get(caseId).receivedOn;
    // First, so that a running crawl cannot store the card again behind the removal.
    if (optOut)
      optOuts.add([
        { entry: `www.${bare}`, reason: caseId ? `Removal, case ${caseId}` : 'Removal', requestedOn },
      ]);
    const tombstone = tombstoneFor(bare, scopeFor(bare, false));
    const { problems, ...removed } = await backups.scrubEverywhere(tombstone);

    const receipt = { name, at: tombstone.at, removed, optOut: optOuts.covering(name), problems };
    if (caseId !== undefined) {
      const text = `Removed ${describeRemoved(removed)} for ${name}${optOut ? ', and opted it out' : ''}${problems.length > 0 ? `. NOT complete: ${problems.join(' ')}` : ''}`;
      cases.record(caseId, { action: 'removed', text, forReply: forReply(receipt) });
    }
    return { ...receipt, remains: await this.remains(name) };
  }

  private async remains(name: string): Promise<string[]> {
    const { records, optOuts, caseStore } = this.parts;
    const wasListed = optOuts.history().some((event) => event.name === name);
    return [
      ...caseStore.mentioning(name).map((id) => `case ${id}, as the record of the request`),
      ...(optOuts.covering(name)?.name === name
        ? ['the opt-out list, so that it is left alone']
        : wasListed
          ? ["the opt-out list's history"]
          : []),
      ...new Set(
        (await records.ranks(name)).map(
          ({ list }) => `the seed list "${list}", which is public and holds no results`,
        ),
      ),
    ];
  }
}

function forReply({ name, at, removed, problems }: Omit<Receipt, 'remains'>): string | undefined {
  const went = [
    removed.cards > 0 && `every stored copy of the Agent Card of ${name}`,
    removed.probes > 0 && `our saved test requests to ${name}`,
    removed.auditEntries > 0 && `our log of browser visits to ${name}`,
  ].filter(Boolean);
  if (went.length === 0) return undefined;
  const backups = problems.length > 0 ? ' We are still clearing our logs and backups.' : '';
  return `On ${at.slice(0, 10)} we deleted ${went.join(' and ')}.${backups} Our totals still count it, without its name or any of its text. The name remains in this correspondence, on our opt-out list if it is there, and in the public ranking that we crawl from.`;
}
