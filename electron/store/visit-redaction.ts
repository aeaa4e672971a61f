import { unescape } from 'node:querystring';
import type { AuditEntry, VisitSummary } from '../../shared/visits/visits';
import type { Eraser } from './erasers';
import type { Database } from './sqlite';
import type { Cover, Tombstone } from './tombstones';

export const hostOfUrl = (url: string): string | null => (URL.canParse(url) ? new URL(url).hostname : null);

/** A visit's reason can quote the site. It is replaced only once, since exported logs are compared with it. */
export function redactSummary(db: Database, visitId: number): void {
  const sql = `UPDATE visits SET is_redacted = 1, urls = '[]', reason = ? WHERE id = ? AND NOT is_redacted`;
  db.run(sql, 'Part of this visit was removed on request.', visitId);
}

const HOST_IN_TEXT = /(?<![a-z0-9.-])(?:[a-z0-9-]{1,63}\.){1,8}[a-z][a-z0-9-]{1,62}/g;

/** The removal of a site that a text names, also percent-encoded in a URL. */
export function removalNamedIn(text: string, cover: Cover): Tombstone | undefined {
  const hosts = unescape(unescape(text)).toLowerCase().match(HOST_IN_TEXT) ?? [];
  return hosts.map(cover).find(Boolean);
}

type Visit = Pick<VisitSummary, 'id' | 'urls' | 'reason'> & { uid: string };

/**
 * A page tells others its address and its title, as in a counter's URL. So from a removed site's first entry on,
 * a visit keeps only plain requests to the other sites that it set out for.
 */
function coveredEntries(
  db: Database,
  { uid, urls }: Visit,
  cover: Cover,
): { id: number; cause: Tombstone }[] {
  const sql =
    'SELECT id, entry AS text FROM audit_entries WHERE visit_uid = ? AND entry IS NOT NULL ORDER BY position';
  const ownHosts = new Set(urls.map(hostOfUrl));
  let passedSite: Tombstone | undefined;
  return db.rows<{ id: number; text: string }>(sql, uid).flatMap(({ id, text }) => {
    const { url, confirmations } = JSON.parse(text) as AuditEntry;
    const host = hostOfUrl(url);
    passedSite = cover(host ?? '') ?? passedSite;
    const isPlain =
      ownHosts.has(host) && confirmations.length === 0 && (urls.includes(url) || !url.includes('?'));
    const cause = removalNamedIn(text, cover) ?? (isPlain ? undefined : passedSite);
    return cause ? [{ id, cause }] : [];
  });
}

/** Gives a removal for each audit entry that it emptied. */
export const redactVisits: Eraser = (db, cover) => () =>
  db.rows<Visit>('SELECT id, uid, urls, reason FROM visits').flatMap((visit) => {
    const covered = coveredEntries(db, visit, cover);
    // A visit can name a page that it never reached.
    if (covered.length > 0 || removalNamedIn(`${JSON.stringify(visit.urls)} ${visit.reason}`, cover))
      redactSummary(db, visit.id);
    for (const { id } of covered) db.update('audit_entries', id, { host: null, entry: null });
    return covered.map(({ cause }) => cause);
  });
