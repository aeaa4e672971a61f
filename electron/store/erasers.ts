import { unescape } from 'node:querystring';
import type { Standing } from '../../shared/cards/analysis';
import type { AuditEntry, VisitSummary } from '../../shared/visits/visits';
import { AnalysisStore } from './analysis-store';
import { anonymousFacts } from './card-rows';
import { CardStore } from './card-store';
import type { Database } from './sqlite';
import type { Cover, Tombstone } from './tombstones';

/** The store knows no rules, and so is handed this one. It gives the standing of each card of a crawl. */
export type Analyse = (db: Database, crawlId: number) => Map<number, Standing>;

/**
 * It first does what reading it can, with no lock. The function that it returns takes out what the removals cover, and
 * gives the removal behind each row.
 */
export type Eraser = (db: Database, cover: Cover, analyse: Analyse) => () => Tombstone[];

function coveredRows(db: Database, cover: Cover, table: string): { ids: number[]; causes: Tombstone[] } {
  const sql = `SELECT id, domain FROM ${table} WHERE domain IS NOT NULL`;
  const rows = db.rows<{ id: number; domain: string }>(sql).filter(({ domain }) => cover(domain));
  return { ids: rows.map(({ id }) => id), causes: rows.flatMap(({ domain }) => cover(domain) ?? []) };
}

/** Of the crawls whose analysis is not stored already. */
function standingsAround(db: Database, ids: readonly number[], analyse: Analyse): Map<number, Standing>[] {
  const sql = 'SELECT DISTINCT crawl_id FROM cards WHERE id IN (SELECT value FROM json_each(?))';
  return db
    .values<number>(sql, JSON.stringify(ids))
    .filter((crawlId) => !new AnalysisStore(db).has(crawlId))
    .map((crawlId) => analyse(db, crawlId));
}

const FORGET_SITE = `UPDATE cards SET rank = NULL, domain = NULL, name = NULL, fetched_at = NULL,
  endpoint = NULL, protocol_version = NULL, sha256 = NULL WHERE id = ?`;

/** The row stays, so that no figure moves. */
export const anonymiseCards: Eraser = (db, cover, analyse) => {
  const foreseen = coveredRows(db, cover, 'cards').ids;
  const prepared = standingsAround(db, foreseen, analyse);
  return () => {
    // A running crawl may have stored another since.
    const { ids, causes } = coveredRows(db, cover, 'cards');
    const standings = ids.join() === foreseen.join() ? prepared : standingsAround(db, ids, analyse);
    // A removed card can no longer be analysed, and it may be all that joins the others of its group.
    for (const all of standings) new AnalysisStore(db).saveStandings(all);
    for (const card of ids.flatMap((id) => new CardStore(db).get(id) ?? [])) {
      db.update('cards', card.id, anonymousFacts(card));
      db.run(FORGET_SITE, card.id);
      for (const table of ['card_bodies', 'card_search_texts'])
        db.run(`DELETE FROM ${table} WHERE card_id = ?`, card.id);
    }
    return causes;
  };
};

export const deleteProbes: Eraser = (db, cover) => () => {
  const { ids, causes } = coveredRows(db, cover, 'saved_probes');
  for (const id of ids) db.run('DELETE FROM saved_probes WHERE id = ?', id);
  return causes;
};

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
