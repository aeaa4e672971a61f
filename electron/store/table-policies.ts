import { FACTS } from '../../shared/cards/cards';
import { anonymiseCards, deleteProbes, redactVisits, type Eraser } from './erasers';

export interface TablePolicy {
  /**
   * `replace`: it becomes what the backup has. `crawl`: the same, but for the rows of a crawl that has come further
   * here. `merge`: it records what was done, so a restore adds the rows whose `uid` is missing, and drops none.
   * `opt-outs`: merged as a colleague's list is, but none is lifted. `keep`: a restore leaves it alone.
   */
  restore: 'replace' | 'crawl' | 'merge' | 'opt-outs' | 'keep';
  /** The member of a crawl file's summary that has a crawl's rows, with every column. */
  inCrawlFile?: string;
  /** Takes a removed site out, and says from how many rows. Or the table whose eraser covers this one too. */
  erase?: Eraser | 'cards' | 'audit_entries';
  /** Every text and blob column is in one of these three. These hold nothing that names a site or that it wrote. */
  anonymous?: string[];
  /** These lose all of that to `erase`. */
  erased?: string[];
  /** These may still name a removed site, as the record of its request. */
  record?: string[];
  /** What a receipt calls it, if any of its text still has the name. `#` is the row's number. */
  place?: string;
}

const OTHER_CARD = "another site's card";
const OPT_OUT_LIST = 'the opt-out list';

/** What a removal, a restore and a crawl file do with each table. Parents come first. */
export const TABLE_POLICIES: [table: string, policy: TablePolicy][] = Object.entries<TablePolicy>({
  settings: {
    restore: 'replace',
    anonymous: ['key'],
    record: ['value'],
    place: 'the settings, as in an agreed visit rate',
  },
  crawls: {
    place: 'the description of crawl #',
    restore: 'crawl',
    anonymous: [
      'uid',
      'state',
      'list',
      'identity',
      'started_at',
      'finished_at',
      'live',
      'updated_at',
      'baseline',
      'vantage',
      'origin',
    ],
  },
  crawl_ranges: { restore: 'crawl', inCrawlFile: 'ranges', anonymous: ['rank_range'] },
  crawl_runs: {
    restore: 'crawl',
    anonymous: [
      'started_at',
      'ended_at',
      'network',
      'key_id',
      'canvass_version',
      'runtime',
      'conditions',
      'saved_network',
    ],
  },
  interruptions: {
    restore: 'crawl',
    inCrawlFile: 'interruptions',
    anonymous: ['started_at', 'kind', 'ended_at'],
  },
  released_positions: { restore: 'crawl' },
  unchecked_positions: { restore: 'crawl', inCrawlFile: 'uncheckedPositions' },
  inconclusive_totals: { restore: 'crawl', inCrawlFile: 'inconclusive', anonymous: ['rank_range'] },
  cdn_totals: { restore: 'crawl', inCrawlFile: 'cdns', anonymous: ['name'] },
  breakdown_labels: { restore: 'crawl', anonymous: ['heading', 'numbers'] },
  breakdown_totals: {
    restore: 'crawl',
    inCrawlFile: 'breakdown',
    anonymous: ['heading', 'label'],
    place: "a crawl's breakdown",
  },
  card_fates: { restore: 'crawl', inCrawlFile: 'fates', anonymous: ['outcome', 'detail'] },
  totals: { restore: 'crawl', inCrawlFile: 'totals', anonymous: ['rank_range', 'outcome', 'detail'] },
  unseen_totals: { restore: 'crawl', inCrawlFile: 'unseen', anonymous: ['rank_range', 'cause'] },
  cards: {
    place: OTHER_CARD,
    restore: 'crawl',
    erase: anonymiseCards,
    anonymous: ['rank_range', 'standing'],
    erased: [
      'domain',
      'name',
      'fetched_at',
      'endpoint',
      'protocol_version',
      'sha256',
      ...FACTS.map(({ column }) => column),
    ],
  },
  card_bodies: { restore: 'crawl', erase: 'cards', erased: ['body'], place: OTHER_CARD },
  card_search_texts: { restore: 'crawl', erase: 'cards', erased: ['text'], place: OTHER_CARD },
  saved_probes: {
    place: 'saved probe #, of another site',
    restore: 'replace',
    erase: deleteProbes,
    erased: ['domain', 'outcome', 'saved_at', 'result'],
  },
  opt_outs: {
    place: OPT_OUT_LIST,
    restore: 'opt-outs',
    anonymous: ['scope', 'requested_on'],
    record: ['name', 'reason'],
  },
  opt_out_additions: {
    place: OPT_OUT_LIST,
    restore: 'opt-outs',
    anonymous: ['id', 'made_by', 'scope', 'requested_on'],
    record: ['name', 'reason'],
  },
  cancelled_opt_outs: { restore: 'opt-outs', anonymous: ['id'] },
  opt_out_events: {
    place: "the opt-out list's history",
    restore: 'opt-outs',
    anonymous: ['action', 'scope', 'requested_on', 'at', 'actor'],
    record: ['name', 'reason'],
  },
  cases: {
    restore: 'merge',
    anonymous: ['uid', 'kind', 'state', 'received_on', 'due_on'],
    record: ['domains', 'sender', 'subject', 'message', 'history', 'edited_reply'],
    place: 'case #, as the record of the request',
  },
  removals: { restore: 'merge', anonymous: ['uid', 'name_hash', 'scope', 'at', 'made_at', 'erased'] },
  unfinished_removals: { restore: 'keep', anonymous: ['uid'] },
  this_machine: {
    restore: 'keep',
    anonymous: ['uid', 'name', 'exported_at', 'place', 'complete_since', 'sync_secret'],
  },
  activities: { restore: 'merge', anonymous: ['uid', 'kind', 'started_at', 'ended_at'] },
  own_keys: { restore: 'merge', anonymous: ['uid', 'purpose', 'x'] },
  colleagues: {
    restore: 'merge',
    anonymous: ['uid', 'record'],
    place: "a colleague's description of their machine",
  },
  editions: {
    restore: 'merge',
    anonymous: [
      'uid',
      'crawl_uid',
      'crawl_started_at',
      'published_at',
      'figures',
      'warnings',
      'analysis',
      'files_zip',
    ],
  },
  visits: {
    restore: 'merge',
    erase: 'audit_entries',
    anonymous: ['uid', 'started_at', 'state', 'seal'],
    erased: ['urls', 'reason'],
  },
  audit_entries: {
    restore: 'merge',
    erase: redactVisits,
    anonymous: ['uid', 'visit_uid', 'digest', 'hash'],
    erased: ['host', 'entry'],
  },
});

export const CRAWL_FILE_TABLES: [table: string, member: string][] = TABLE_POLICIES.flatMap(
  ([table, { inCrawlFile }]) => (inCrawlFile ? [[table, inCrawlFile]] : []),
);
