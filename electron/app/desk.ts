import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Backups } from '../backup/backups';
import { Cases, type CasesParts } from '../desk/cases';
import { OptOuts } from '../desk/opt-outs';
import { Records, type RecordsParts } from '../desk/records';
import { SignatureChecks } from '../desk/signature-checks';
import { exportOf } from '../desk/site-export';
import { Team } from '../desk/team';
import type { Identities } from '../identity/identities';
import { ActivityStore } from '../store/activity-store';
import { CaseStore } from '../store/case-store';
import { OptOutStore } from '../store/opt-out-store';
import type { Database } from '../store/sqlite';
import { removalCount } from '../store/tombstones';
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
  /** All that is held for a name, as a file's text. With a case, its reply says that the file is attached. */
  exportSite: (entry: string, caseId?: number, save?: (text: string) => void) => Promise<string>;
}

export interface DeskParts extends Omit<RecordsParts, 'cases' | 'optOuts' | 'team'> {
  db: Database;
  identities: Identities;
  backups: Backups;
  activities: ActivityStore;
  probe: CasesParts['probe'];
  actor: () => string;
}

export function openDesk({ db, identities, backups, activities, probe, actor, ...held }: DeskParts): Desk {
  const optOuts = new OptOuts(new OptOutStore(db), actor);
  const caseStore = new CaseStore(db);
  const ownCrawls = (): CrawlSummary[] => held.crawls().filter(({ origin }) => !origin);
  const team = new Team(db, activities, () => identities.get()?.addresses ?? []);
  const records = new Records({ ...held, cases: caseStore, optOuts, team });
  const cases = new Cases({ store: caseStore, optOuts, records, team, identities, probe, actor });
  const removals = new Removals({
    records,
    optOuts,
    backups,
    cases,
    team,
    count: () => removalCount(db),
  });
  const signatureChecks = new SignatureChecks(identities, ownCrawls, cases, team);
  const desk = { optOuts, records, cases, removals, signatureChecks, team };
  const exportSite: Desk['exportSite'] = async (entry, caseId, save) => {
    const lookup = await records.lookUp(entry);
    const { name } = lookup;
    const text = exportOf(lookup, { ...held, optOuts });
    save?.(text);
    if (caseId !== undefined)
      cases.record(caseId, { action: 'exported', name, text: `Exported what is held for ${name}` });
    return text;
  };
  return {
    ...desk,
    files: new SyncFiles({ ...desk, hasBackups: () => backups.all().length > 0 }),
    exportSite,
  };
}
