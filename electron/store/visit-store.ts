import { randomUUID } from 'node:crypto';
import { ROBOTS_PATH } from '../../shared/census/method';
import type { HeldVisit } from '../../shared/desk/desk';
import {
  AGENTS_PATH,
  type AuditLink,
  type AuditSeal,
  type PublisherReport,
  type VisitLog,
  type VisitState,
  type VisitSummary,
} from '../../shared/visits/visits';
import { ActivityStore } from './activity-store';
import { ifUnlocked, tryLock, type Release } from './locks';
import { inTransaction, type Database } from './sqlite';
import { coverOf, removalCount, tombstonesIn, type Cover } from './tombstones';
import { hostOfUrl, redactSummary, removalNamedIn } from './erasers';

/** A visit of this process. */
export interface BegunVisit {
  id: number;
  uid: string;
  /** The count of removals at its start. */
  removalsBefore: number;
  /** Every running visit shares one lock, so whoever can take it alone knows that none is alive. */
  releaseLock: Release | null;
}

type Traffic = Omit<PublisherReport, 'isOptedOut' | 'agreedPerSecond'>;

const SUMMARY = 'id, started_at, urls, state, reason, is_redacted';
const SENT = `entry ->> 'result' <> 'refused'`;

const IS_POLICY_FILE = `(entry ->> 'isPolicyFile' OR entry ->> 'url' IN ('https://' || host || '${ROBOTS_PATH}', 'https://' || host || '${AGENTS_PATH}'))`;
/** A site need not have a policy file, and any 4xx but 429 says that it has none. */
const IS_ERROR = `CASE WHEN entry ->> 'status' IS NULL THEN entry ->> 'isCutShort' IS NULL
  WHEN ${IS_POLICY_FILE} THEN entry ->> 'status' = 429 OR entry ->> 'status' >= 500
  ELSE entry ->> 'status' >= 400 END`;
/** A query string can hold a user's data, so reports leave it out. */
const URL_WITHOUT_QUERY = `substr(entry ->> 'url', 1, instr((entry ->> 'url') || '?', '?') - 1) AS url`;

const LOCK_WAIT_MS = 2_000;

export class VisitStore {
  constructor(
    private readonly db: Database,
    private readonly lockFile: string,
  ) {}

  begin(startedAt: string, urls: readonly string[]): BegunVisit {
    const uid = randomUUID();
    const releaseLock = tryLock(this.lockFile, 'shared', LOCK_WAIT_MS);
    const id = this.db.insert('visits', { uid, startedAt, urls, state: 'running' });
    return { id, uid, removalsBefore: removalCount(this.db), releaseLock };
  }

  /** Once a site that the visit touches has been removed, only the hashes are written: any request could tell of it. */
  append(visit: BegunVisit, position: number, { entry, digest, hash }: AuditLink): void {
    const { db } = this;
    inTransaction(db, () => {
      const isRemoved =
        db.value<boolean>('SELECT is_redacted FROM visits WHERE id = ?', visit.id) ||
        removalNamedIn(JSON.stringify(entry), this.removalsDuring(visit));
      if (isRemoved) redactSummary(db, visit.id);
      if (entry?.result !== 'refused') new ActivityStore(db).addVisitRequest(visit.uid);
      const content = isRemoved ? {} : { host: entry && hostOfUrl(entry.url), entry };
      db.insert('audit_entries', {
        uid: randomUUID(),
        visitUid: visit.uid,
        position,
        ...content,
        digest,
        hash,
      });
    });
  }

  hasRemovals(): boolean {
    return removalCount(this.db) > 0;
  }

  removalsDuring({ removalsBefore }: BegunVisit): Cover {
    return coverOf(tombstonesIn(this.db, removalsBefore));
  }

  /** The reason can quote a site, so it does not replace the one that a removal left. */
  end({ id, releaseLock }: BegunVisit, state: VisitState, reason: string | null, seal: AuditSeal): void {
    const sql = 'UPDATE visits SET state = ?, reason = iif(is_redacted, reason, ?), seal = ? WHERE id = ?';
    this.db.run(sql, state, reason, JSON.stringify(seal), id);
    releaseLock?.();
  }

  private settleCrashes(): void {
    if (!this.db.value(`SELECT 1 FROM visits WHERE state = 'running'`)) return;
    const sql = `UPDATE visits SET state = 'halted', reason = iif(is_redacted, reason, 'Canvass stopped before the visit ended.') WHERE state = 'running'`;
    ifUnlocked(this.lockFile, 'exclusive', () => this.db.exec(sql));
  }

  /** Newest first. */
  all(): VisitSummary[] {
    this.settleCrashes();
    return this.db.rows(`SELECT ${SUMMARY} FROM visits ORDER BY id DESC`);
  }

  get(id: number): VisitLog | null {
    this.settleCrashes();
    const [found] = this.db.rows<Omit<VisitLog, 'chain'>>(
      `SELECT ${SUMMARY}, seal FROM visits WHERE id = ?`,
      id,
    );
    if (!found) return null;
    const { seal, ...summary } = found;
    const sql = `SELECT entry, digest, hash FROM audit_entries WHERE visit_uid = (SELECT uid FROM visits WHERE id = ?) ORDER BY position`;
    return { ...summary, chain: this.db.rows(sql, id), seal };
  }

  /** A restore can change a visit's number, but not its start or its seal. */
  startedAt(time: string, signature: string | undefined): VisitLog | null {
    const sql = `SELECT id FROM visits WHERE started_at = ? AND seal ->> 'signature' IS ?`;
    const id = this.db.value<number>(sql, time, signature ?? null);
    return id === undefined ? null : this.get(id);
  }

  hosts(): string[] {
    return this.db.values('SELECT DISTINCT host FROM audit_entries WHERE host IS NOT NULL');
  }

  /** How many entries each visit has for each host that ends in `name`. */
  endingIn(name: string): HeldVisit[] {
    const sql = `SELECT visits.id, host, count(*) AS requests, sum(${SENT}) AS sent FROM audit_entries JOIN visits ON visits.uid = visit_uid
      WHERE substr(host, -length(:name)) = :name GROUP BY 1, 2 ORDER BY 1 DESC`;
    return this.db.rows(sql, { name });
  }

  private requestsBy<Row>(host: string, value: string, order: string): Row[] {
    const sql = `SELECT ${value}, count(*) AS requests FROM audit_entries WHERE host = ? AND ${SENT} GROUP BY 1 ORDER BY ${order}`;
    return this.db.rows(sql, host);
  }

  /** The most requested first. */
  urlsOf(host: string): Traffic['topUrls'] {
    return this.requestsBy(host, URL_WITHOUT_QUERY, '2 DESC, 1');
  }

  /** Busiest first. */
  publishers(): Traffic[] {
    const sql = `SELECT host, count(*) AS requests, sum(${IS_ERROR}) AS errors FROM audit_entries WHERE ${SENT} GROUP BY 1 ORDER BY 2 DESC`;
    return this.db.rows<Pick<Traffic, 'host' | 'requests' | 'errors'>>(sql).map((totals) => ({
      ...totals,
      months: this.requestsBy(totals.host, `substr(entry ->> 'timestamp', 1, 7) AS month`, '1'),
      topUrls: this.urlsOf(totals.host).slice(0, 10),
    }));
  }
}
