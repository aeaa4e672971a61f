import { randomUUID } from 'node:crypto';
import type { Activity } from '../../shared/desk/activity';
import { asProblem, type Database } from './sqlite';
/** When this machine sent requests to sites. */
export class ActivityStore {
  constructor(private readonly db: Database) {}

  /** A probe must also work on a full disk or in a read-only folder, and then goes unrecorded. */
  addProbes(from: string, requests: number): void {
    try {
      this.db
        .prepare('INSERT INTO probe_runs VALUES (NULL, ?, ?, ?, ?)')
        .run(randomUUID(), from, new Date().toISOString(), requests);
    } catch (error) {
      if (!asProblem(error)) throw error;
    }
  }

  /** Newest first. What is still running ends at its latest record. */
  all(): Activity[] {
    return this.db
      .prepare<[], Activity>(
        `SELECT 'crawl' AS kind, crawl_runs.started_at AS "from", coalesce(ended_at, updated_at) AS "to", conditions ->> '$.load.requests' AS requests
         FROM crawl_runs JOIN crawls ON crawls.id = crawl_id WHERE origin IS NULL
         UNION ALL SELECT 'probe', started_at, ended_at, requests FROM probe_runs
         UNION ALL SELECT 'visit', started_at, coalesce(max(entry ->> 'timestamp'), started_at), sum(coalesce(entry ->> 'result', '') <> 'refused')
         FROM visits JOIN audit_entries ON visit_uid = visits.uid GROUP BY visits.id
         ORDER BY 2 DESC`,
      )
      .all();
  }
}
