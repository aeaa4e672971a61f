import { unescape } from 'node:querystring';
import { sum } from '../../shared/basics/collections';
import type { AuditEntry } from '../../shared/visits/visits';
import type { Database } from './sqlite';
import { wasRemovedSince, type Tombstone } from './tombstones';

const CHOSEN = 'id IN (SELECT value FROM json_each(?))';

export const hostOfUrl = (url: string): string | null => (URL.canParse(url) ? new URL(url).hostname : null);

/** Stands in for the reason of a visit, which can quote the site. */
export const REDACTED_REASON = 'A part was removed on request.';

export function redactSummary(db: Database, visitId: number): void {
  db.prepare(`UPDATE visits SET urls = '[]', reason = ? WHERE id = ?`).run(REDACTED_REASON, visitId);
}

const HOST_IN_TEXT = /(?<![a-z0-9.-])(?:[a-z0-9-]{1,63}\.){1,8}[a-z][a-z0-9-]{1,62}/g;

/** Whether a text names a removed site, also percent-encoded in a URL. */
export function namesRemoved(text: string, tombstones: readonly Tombstone[]): boolean {
  const hosts = new Set(unescape(unescape(text)).toLowerCase().match(HOST_IN_TEXT));
  return [...hosts].some((host) => wasRemovedSince(tombstones, host, ''));
}

/**
 * A page tells others its address and its title, as in a counter's URL. So from a removed site's first entry on,
 * a visit keeps only plain requests to the other sites that it set out for.
 */
function coveredEntries(
  entries: readonly { id: number; entry: string | null }[],
  urls: readonly string[],
  tombstones: readonly Tombstone[],
): number[] {
  const ownHosts = new Set(urls.map(hostOfUrl));
  let isPastSite = false;
  return entries.flatMap(({ id, entry }) => {
    if (entry === null) return [];
    const { url, confirmations } = JSON.parse(entry) as AuditEntry;
    const host = hostOfUrl(url);
    isPastSite ||= wasRemovedSince(tombstones, host ?? '', '');
    const isPlain =
      ownHosts.has(host) && confirmations.length === 0 && (urls.includes(url) || !url.includes('?'));
    return (isPastSite && !isPlain) || namesRemoved(entry, tombstones) ? [id] : [];
  });
}

/** A removal covers the whole of a visit that began before it. Returns how many audit entries were emptied. */
export function redactVisits(db: Database, tombstones: readonly Tombstone[]): number {
  const visits = db
    .prepare<[], { id: number; uid: string; urls: string; reason: string | null; startedAt: string }>(
      'SELECT id, uid, urls, reason, started_at AS startedAt FROM visits',
    )
    .all();
  const entriesOf = db.prepare<[string], { id: number; entry: string | null }>(
    'SELECT id, entry FROM audit_entries WHERE visit_uid = ? ORDER BY position',
  );
  const empty = db.prepare(`UPDATE audit_entries SET host = NULL, entry = NULL WHERE ${CHOSEN}`);
  return sum(visits, ({ id, uid, urls, reason, startedAt }) => {
    const later = tombstones.filter(({ at }) => startedAt <= at);
    if (later.length === 0) return 0;
    const covered = coveredEntries(entriesOf.all(uid), JSON.parse(urls) as string[], later);
    // A visit can name a page that it never reached.
    if (covered.length > 0 || namesRemoved(`${urls} ${reason}`, later)) redactSummary(db, id);
    return empty.run(JSON.stringify(covered)).changes;
  });
}
