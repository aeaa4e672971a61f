import { unescape } from 'node:querystring';
import type { AuditEntry } from '../../shared/visits/visits';
import type { Eraser } from './erasers';
import type { Database } from './sqlite';
import type { Cover, Tombstone } from './tombstones';

export const hostOfUrl = (url: string): string | null => (URL.canParse(url) ? new URL(url).hostname : null);

/** A visit's reason can quote the site. It is replaced only once, since exported logs are compared with it. */
export function redactSummary(db: Database, visitId: number): void {
  db.prepare(
    `UPDATE visits SET is_redacted = 1, urls = '[]', reason = ? WHERE id = ? AND NOT is_redacted`,
  ).run('Part of this visit was removed on request.', visitId);
}

const HOST_IN_TEXT = /(?<![a-z0-9.-])(?:[a-z0-9-]{1,63}\.){1,8}[a-z][a-z0-9-]{1,62}/g;

/** The removal of a site that a text names, also percent-encoded in a URL. */
export function removalNamedIn(text: string, cover: Cover): Tombstone | undefined {
  const hosts = unescape(unescape(text)).toLowerCase().match(HOST_IN_TEXT) ?? [];
  return hosts.map(cover).find(Boolean);
}

/**
 * A page tells others its address and its title, as in a counter's URL. So from a removed site's first entry on,
 * a visit keeps only plain requests to the other sites that it set out for.
 */
function coveredEntries(
  entries: readonly { id: number; entry: string | null }[],
  urls: readonly string[],
  cover: Cover,
): { id: number; cause: Tombstone }[] {
  const ownHosts = new Set(urls.map(hostOfUrl));
  let passedSite: Tombstone | undefined;
  return entries.flatMap(({ id, entry }) => {
    if (entry === null) return [];
    const { url, confirmations } = JSON.parse(entry) as AuditEntry;
    const host = hostOfUrl(url);
    passedSite = cover(host ?? '') ?? passedSite;
    const isPlain =
      ownHosts.has(host) && confirmations.length === 0 && (urls.includes(url) || !url.includes('?'));
    const cause = removalNamedIn(entry, cover) ?? (isPlain ? undefined : passedSite);
    return cause ? [{ id, cause }] : [];
  });
}

/** Gives a removal for each audit entry that it emptied. */
export const redactVisits: Eraser = (db, cover) => () => {
  const visits = db
    .prepare<[], { id: number; uid: string; urls: string; reason: string | null }>(
      'SELECT id, uid, urls, reason FROM visits',
    )
    .all();
  const entriesOf = db.prepare<[string], { id: number; entry: string | null }>(
    'SELECT id, entry FROM audit_entries WHERE visit_uid = ? ORDER BY position',
  );
  const empty = db.prepare('UPDATE audit_entries SET host = NULL, entry = NULL WHERE id = ?');
  return visits.flatMap(({ id, uid, urls, reason }) => {
    const covered = coveredEntries(entriesOf.all(uid), JSON.parse(urls) as string[], cover);
    // A visit can name a page that it never reached.
    if (covered.length > 0 || removalNamedIn(`${urls} ${reason}`, cover)) redactSummary(db, id);
    for (const entry of covered) empty.run(entry.id);
    return covered.map(({ cause }) => cause);
  });
};
