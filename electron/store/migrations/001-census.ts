export const census = `
CREATE TABLE settings (
  key TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE crawls (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'finished')),
  list TEXT NOT NULL,
  identity TEXT NOT NULL,
  started_at TEXT NOT NULL,
  finished_at TEXT,
  next_position INTEGER NOT NULL DEFAULT 0,
  pause_requested INTEGER NOT NULL DEFAULT 0,
  live TEXT,
  updated_at TEXT NOT NULL
) STRICT;

CREATE TABLE crawl_ranges (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  rank_range TEXT NOT NULL,
  population INTEGER NOT NULL,
  listed INTEGER NOT NULL,
  claimed INTEGER NOT NULL DEFAULT 0,
  unprocessed INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (crawl_id, rank_range)
) STRICT, WITHOUT ROWID;

CREATE TABLE crawl_runs (
  id INTEGER PRIMARY KEY,
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  network TEXT NOT NULL,
  key_id TEXT NOT NULL,
  canvass_version TEXT NOT NULL,
  runtime TEXT NOT NULL
) STRICT;

CREATE TABLE interruptions (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  started_at TEXT NOT NULL,
  kind TEXT NOT NULL,
  ended_at TEXT,
  PRIMARY KEY (crawl_id, started_at, kind)
) STRICT, WITHOUT ROWID;

-- Positions in the seed list that a pause gave back before anything was sent to them.
CREATE TABLE released_positions (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  position INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE totals (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  rank_range TEXT NOT NULL,
  outcome TEXT NOT NULL,
  detail TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, rank_range, outcome, detail)
) STRICT, WITHOUT ROWID;

CREATE TABLE cards (
  id INTEGER PRIMARY KEY,
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  rank_range TEXT NOT NULL,
  rank INTEGER,
  domain TEXT,
  name TEXT,
  shape TEXT NOT NULL,
  path TEXT NOT NULL,
  final_url TEXT,
  status INTEGER NOT NULL,
  skills INTEGER NOT NULL,
  capabilities TEXT NOT NULL,
  signed INTEGER NOT NULL,
  security_schemes TEXT NOT NULL,
  bindings TEXT NOT NULL,
  provider TEXT,
  content_type TEXT,
  cache_control TEXT,
  etag TEXT,
  fetched_at TEXT,
  UNIQUE (domain, crawl_id)
) STRICT;
CREATE INDEX cards_by_rank ON cards (crawl_id, rank);

-- Apart from the facts, so that a scan of those reads no bodies.
CREATE TABLE card_bodies (
  card_id INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
  body TEXT NOT NULL
) STRICT;

CREATE VIRTUAL TABLE card_search USING fts5 (words, tokenize = 'unicode61 remove_diacritics 2');
CREATE TRIGGER card_bodies_leave_search AFTER DELETE ON card_bodies BEGIN
  DELETE FROM card_search WHERE rowid = old.card_id;
END;

CREATE TABLE opt_outs (
  name TEXT PRIMARY KEY,
  scope TEXT NOT NULL CHECK (scope IN ('subtree', 'hosts')),
  reason TEXT NOT NULL,
  requested_on TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE opt_out_events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  action TEXT NOT NULL CHECK (action IN ('added', 'deleted')),
  name TEXT NOT NULL,
  scope TEXT NOT NULL,
  reason TEXT NOT NULL,
  requested_on TEXT NOT NULL,
  at TEXT NOT NULL,
  actor TEXT NOT NULL
) STRICT;

CREATE TABLE saved_probes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  domain TEXT NOT NULL,
  outcome TEXT,
  saved_at TEXT NOT NULL,
  result TEXT NOT NULL
) STRICT;
`;
