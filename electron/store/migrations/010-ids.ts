/** Stamps by the wall clock become versions by their milliseconds, so that every machine upgrades them alike. */
const versionOf = (time: string): string => `CAST(round(unixepoch(${time}, 'subsec') * 1000) AS INTEGER)`;

export const ids = `
-- An ID that never changes. An older crawl's follows from its start, so that it is the same in every backup.
ALTER TABLE crawls ADD COLUMN uid TEXT NOT NULL DEFAULT '';
UPDATE crawls SET uid = substr(sha256(started_at), 1, 32),
  baseline = iif(baseline IS NULL, NULL, substr(sha256(coalesce(baseline, '')), 1, 32));
ALTER TABLE editions ADD COLUMN crawl_uid TEXT NOT NULL DEFAULT '';
UPDATE editions SET crawl_uid = substr(sha256(crawl_started_at), 1, 32);

-- The saved network settings when the run began, as JSON. What has changed since applies to the next run.
ALTER TABLE crawl_runs ADD COLUMN saved_network TEXT NOT NULL DEFAULT '{}';
UPDATE crawl_runs SET saved_network = coalesce((SELECT value FROM settings WHERE key = 'network'), '{}');

-- Each request to be left alone that no deletion has cancelled. opt_outs holds their sum for each name.
CREATE TABLE opt_out_additions (
  id TEXT PRIMARY KEY,
  version INTEGER NOT NULL,
  made_by TEXT,
  name TEXT NOT NULL,
  scope TEXT NOT NULL,
  reason TEXT NOT NULL,
  requested_on TEXT NOT NULL,
  -- This machine's version when it first held this one.
  held_since INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX opt_out_additions_by_name ON opt_out_additions (name);
INSERT INTO opt_out_additions
  SELECT sha256(name) || '/' || ${versionOf('set_at')}, ${versionOf('set_at')}, set_by, name, scope, reason, requested_on, 0 FROM opt_outs;

-- The addition with this ID is cancelled, up to this version. A name's hash cancels the IDs that begin with it.
CREATE TABLE cancelled_opt_outs (
  id TEXT PRIMARY KEY,
  through INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO cancelled_opt_outs
  SELECT name_hash, ${versionOf('through')} FROM lifted_opt_outs;
CREATE INDEX opt_out_events_by_name ON opt_out_events (name);
DROP TABLE lifted_opt_outs;
ALTER TABLE opt_outs DROP COLUMN set_at;
ALTER TABLE opt_outs DROP COLUMN set_by;
ALTER TABLE opt_outs DROP COLUMN subtree_at;

-- 1 if a wrong clock may have made it miss something: its site is still opted out, and has a card or a probe.
ALTER TABLE removals ADD COLUMN must_repeat INTEGER NOT NULL DEFAULT 0;
WITH held AS MATERIALIZED (
  SELECT name FROM opt_outs WHERE name IN (
    SELECT iif(domain GLOB 'www.*', substr(domain, 5), domain) FROM (SELECT domain FROM cards UNION SELECT domain FROM saved_probes)
  )
) UPDATE removals SET must_repeat = 1 WHERE EXISTS (SELECT 1 FROM held WHERE sha256(uid || ' ' || name) = name_hash);
INSERT OR REPLACE INTO unfinished_removals (uid) SELECT uid FROM removals WHERE must_repeat;

UPDATE colleagues SET record = json_set(record, '$.version', ${versionOf("record ->> 'exportedAt'")},
  '$.merged', json((SELECT json_group_object(key, ${versionOf('value')}) FROM json_each(record, '$.merged'))));

-- version counts this machine's changes and exports. place says where the database was last opened, as JSON.
ALTER TABLE this_machine RENAME COLUMN seed TO uid;
ALTER TABLE this_machine ADD COLUMN version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE this_machine ADD COLUMN place TEXT;
UPDATE this_machine SET uid = substr(sha256(uid || ' ' || inode()), 1, 32),
  version = 1 + max(coalesce(${versionOf('exported_at')}, 0), (SELECT coalesce(max(version), 0) FROM opt_out_additions));
UPDATE opt_out_additions SET held_since = (SELECT version FROM this_machine);

-- The public half of every key that this folder has had, so that a lost keys folder is noticed. x may be unknown.
CREATE TABLE own_keys (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  purpose TEXT NOT NULL,
  x TEXT
) STRICT;
INSERT INTO own_keys (uid, purpose) SELECT DISTINCT key_id, 'census' FROM crawl_runs WHERE key_id <> '';
`;
