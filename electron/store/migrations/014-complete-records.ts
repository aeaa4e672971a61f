export const completeRecords = `
-- When requests were sent, with no name or result. A row outlives its crawl, and the audit entries of its visit.
CREATE TABLE activities (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  started_at TEXT NOT NULL,
  ended_at TEXT NOT NULL,
  requests INTEGER
) STRICT;
INSERT OR IGNORE INTO activities (uid, kind, started_at, ended_at, requests)
  SELECT uid || ' ' || crawl_runs.started_at, 'crawl', crawl_runs.started_at, coalesce(ended_at, updated_at), conditions ->> '$.load.requests'
  FROM crawl_runs JOIN crawls ON crawls.id = crawl_id WHERE origin IS NULL
  UNION ALL SELECT uid, 'probe', started_at, ended_at, requests FROM probe_runs
  UNION ALL SELECT visits.uid, 'visit', started_at, coalesce(max(entry ->> 'timestamp'), started_at), count(*)
  FROM visits JOIN audit_entries ON visit_uid = visits.uid WHERE coalesce(entry ->> 'result', '') <> 'refused' GROUP BY visits.id;
DROP TABLE probe_runs;

-- A crawl that was deleted earlier left no record, so nothing can be denied about the time before this.
ALTER TABLE this_machine ADD COLUMN complete_since TEXT;
UPDATE this_machine SET complete_since = strftime('%Y-%m-%dT%H:%M:%fZ')
  WHERE (SELECT seq FROM sqlite_sequence WHERE name = 'crawls') > (SELECT count(*) FROM crawls);

-- The operator has said that the team has no other machine.
ALTER TABLE this_machine ADD COLUMN is_only INTEGER NOT NULL DEFAULT 0;

-- The seed of the Ed25519 key that signs this machine's team sync files, and nothing else.
ALTER TABLE this_machine ADD COLUMN sync_secret BLOB;
UPDATE this_machine SET sync_secret = randomblob(32);

-- The reply as a person has edited it, as JSON.
ALTER TABLE cases ADD COLUMN edited_reply TEXT;

-- Format 9's additions had the IDs hash/version, and its deletions gave the name's hash and the version that they saw.
-- Both get ordinary IDs, as desk/sync-file.ts gives them.
UPDATE opt_out_additions SET id = substr(sha256(id), 1, 32) WHERE length(id) >= 64;
INSERT INTO cancelled_opt_outs
  SELECT substr(sha256(iif(length(id) = 64, id || '/' || through, id)), 1, 32), max(through)
  FROM cancelled_opt_outs WHERE length(id) >= 64 GROUP BY 1;
DELETE FROM cancelled_opt_outs WHERE length(id) >= 64;

UPDATE crawls SET list = json_remove(json_set(list, '$.selectedSha256', list ->> 'seedsSha256'), '$.seedsSha256');
ALTER TABLE crawls RENAME COLUMN counts_half_seen TO counts_inconclusive;
ALTER TABLE half_seen_totals RENAME TO inconclusive_totals;

-- Null for a crawl that did not count them from its start.
ALTER TABLE crawls ADD COLUMN redirected_off_site INTEGER;
UPDATE editions SET analysis = json_set(analysis, '$.redirectedOffSite', NULL, '$.breakdown', NULL);

-- For each column that a crawl is broken down by: each place in its list has the number of a label, in two bytes.
CREATE TABLE breakdown_labels (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  heading TEXT NOT NULL,
  numbers BLOB NOT NULL,
  PRIMARY KEY (crawl_id, heading)
) STRICT;
CREATE TABLE breakdown_totals (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  heading TEXT NOT NULL,
  number INTEGER NOT NULL,
  label TEXT NOT NULL,
  checked INTEGER NOT NULL DEFAULT 0,
  cards INTEGER NOT NULL DEFAULT 0,
  no_card INTEGER NOT NULL DEFAULT 0,
  could_not_see INTEGER NOT NULL DEFAULT 0,
  no_site INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (crawl_id, heading, number)
) STRICT, WITHOUT ROWID;
`;
