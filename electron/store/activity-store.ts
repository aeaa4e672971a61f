import { randomUUID } from 'node:crypto';
import type { Activity } from '../../shared/desk/activity';
import { asProblem, type Database } from './sqlite';

/** When this machine sent requests to sites. Nothing deletes from it. */
export class ActivityStore {
  constructor(private readonly db: Database) {}

  /** A probe must also work on a full disk or in a read-only folder, and then goes unrecorded. */
  addProbes(startedAt: string, requests: number): void {
    const endedAt = new Date().toISOString();
    try {
      this.db.insert('activities', { uid: randomUUID(), kind: 'probe', startedAt, endedAt, requests });
    } catch (error) {
      if (!asProblem(error)) throw error;
    }
  }

  addVisitRequest(visitUid: string): void {
    const sql = `INSERT INTO activities SELECT NULL, uid, 'visit', started_at, ?, 1 FROM visits WHERE uid = ?
      ON CONFLICT (uid) DO UPDATE SET ended_at = excluded.ended_at, requests = requests + 1`;
    this.db.run(sql, new Date().toISOString(), visitUid);
  }

  /** Newest first. What is still running ends at its latest record. */
  all(): Activity[] {
    const sql =
      'SELECT kind, started_at AS "from", ended_at AS "to", requests FROM activities ORDER BY 2 DESC';
    return this.db.rows(sql);
  }
}

/** For a crawl's writer, which runs it with each write. It takes the time and the run's requests. */
export const NOTE_CRAWL_RUN = `
  INSERT INTO activities SELECT NULL, uid || ' ' || crawl_runs.started_at, 'crawl', crawl_runs.started_at, ?, ?
  FROM crawl_runs JOIN crawls ON crawls.id = crawl_id WHERE crawl_id = :crawlId ORDER BY crawl_runs.id DESC LIMIT 1
  ON CONFLICT (uid) DO UPDATE SET ended_at = excluded.ended_at, requests = excluded.requests`;
