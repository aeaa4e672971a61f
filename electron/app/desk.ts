import type { Lookup } from '../../shared/desk/desk';
import type { Backups } from '../backup/backups';
import { Cases, type CasesParts } from '../desk/cases';
import { OptOuts } from '../desk/opt-outs';
import { Records, type RecordsParts } from '../desk/records';
import { SignatureChecks } from '../desk/signature-checks';
import { Team } from '../desk/team';
import type { ActivityStore } from '../store/activity-store';
import { OptOutStore } from '../store/opt-out-store';
import { SyncFiles } from './sync-files';
import { Removals } from './removals';

export interface Desk {
  optOuts: OptOuts;
  records: Records;
  cases: Cases;
  removals: Removals;
  signatureChecks: SignatureChecks;
  team: Team;
  files: SyncFiles;
  /** All that a look-up found, as a file's text. With a case, its reply says that the file is attached. */
  exportSite: (lookup: Lookup, caseId?: number, save?: (text: string) => void) => string;
}

type OwnParts = 'cases' | 'optOuts' | 'records' | 'team';

export interface DeskParts extends Omit<RecordsParts & CasesParts, OwnParts> {
  backups: Backups;
  activities: ActivityStore;
}

export function openDesk({ db, identities, backups, activities, probe, actor, ...held }: DeskParts): Desk {
  const optOuts = new OptOuts(new OptOutStore(db), actor);
  const team = new Team(db, activities, () => identities.get()?.addresses ?? []);
  const records: Records = new Records({ ...held, cases: () => cases.all(), optOuts, team });
  const cases = new Cases({ db, optOuts, records, team, identities, probe, actor });
  const removals = new Removals(records, optOuts, backups, cases, team, db);
  const signatureChecks = new SignatureChecks(identities, held.crawls, cases, team);
  const files = new SyncFiles(team, optOuts, records, removals, signatureChecks, backups);
  const exportSite: Desk['exportSite'] = (lookup, caseId, save) => {
    const { name } = lookup;
    const text = records.exportOf(lookup);
    save?.(text);
    if (caseId !== undefined)
      cases.record(caseId, { action: 'exported', name, text: `Exported what is held for ${name}` });
    return text;
  };
  return { optOuts, records, cases, removals, signatureChecks, team, files, exportSite };
}
