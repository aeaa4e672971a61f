import type { Database } from './sqlite';
import { wasRemovedSince, type Tombstone } from './tombstones';

const CHOSEN = 'id IN (SELECT value FROM json_each(?))';

export const hostOfUrl = (url: string): string | null => (URL.canParse(url) ? new URL(url).hostname : null);

/** Stands in for the reason of a visit, which can quote the site. */
export const REDACTED_REASON = 'A part was removed on request.';

export function redactSummaries(db: Database, visitIds: readonly number[]): void {
  db.prepare(`UPDATE visits SET urls = '[]', reason = ? WHERE ${CHOSEN}`).run(
    REDACTED_REASON,
    JSON.stringify(visitIds),
  );
}

/** A removal covers the whole of a visit that began before it. Returns how many audit entries were emptied. */
export function redactVisits(db: Database, tombstones: readonly Tombstone[]): number {
  const entries = db
    .prepare<[], { id: number; visitId: number; host: string; startedAt: string }>(
      `SELECT audit_entries.id, visits.id AS visitId, host, started_at AS startedAt
       FROM audit_entries JOIN visits ON visits.uid = visit_uid WHERE host IS NOT NULL`,
    )
    .all()
    .filter(({ host, startedAt }) => wasRemovedSince(tombstones, host, startedAt));
  // A visit can name a page that it never reached.
  const naming = db
    .prepare<[], { visitId: number; url: string; startedAt: string }>(
      'SELECT visits.id AS visitId, value AS url, started_at AS startedAt FROM visits, json_each(urls)',
    )
    .all()
    .filter(({ url, startedAt }) => wasRemovedSince(tombstones, hostOfUrl(url) ?? '', startedAt));

  const visitIds = [...entries, ...naming].map(({ visitId }) => visitId);
  redactSummaries(db, visitIds);
  db.prepare(`UPDATE audit_entries SET host = NULL, entry = NULL WHERE ${CHOSEN}`).run(
    JSON.stringify(entries.map(({ id }) => id)),
  );
  return entries.length;
}
