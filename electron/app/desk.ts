import type { Backups } from '../backup/backups';
import { Cases } from '../desk/cases';
import { OptOuts } from '../desk/opt-outs';
import { Records, type RecordsParts } from '../desk/records';
import { SignatureChecks } from '../desk/signature-checks';
import { Team } from '../desk/team';
import type { Identities } from '../identity/identities';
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
}

export interface DeskParts extends Omit<RecordsParts, 'cases' | 'optOuts' | 'team'> {
  db: Database;
  identities: Identities;
  backups: Backups;
  actor: () => string;
}

export function openDesk({ db, identities, backups, actor, ...held }: DeskParts): Desk {
  const optOuts = new OptOuts(new OptOutStore(db), actor);
  const caseStore = new CaseStore(db);
  const team = new Team(db, () => held.crawls().length > 0);
  const records = new Records({ ...held, cases: caseStore, optOuts, team });
  const cases = new Cases({ store: caseStore, optOuts, records, team, identities, actor });
  const removals = new Removals({
    records,
    optOuts,
    backups,
    cases,
    caseStore,
    team,
    count: () => removalCount(db),
  });
  const signatureChecks = new SignatureChecks(identities, held.crawls, cases, team);
  const desk = { optOuts, records, cases, removals, signatureChecks, team };
  return { ...desk, files: new SyncFiles(desk) };
}
