export const team = `
-- One row. exported_at is the time of its latest desk file.
CREATE TABLE this_machine (
  seed TEXT NOT NULL,
  name TEXT,
  exported_at TEXT
) STRICT;
INSERT INTO this_machine (seed) VALUES (hex(randomblob(16)));

-- What each other machine last said of itself in a desk file, as JSON.
CREATE TABLE colleagues (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  record TEXT NOT NULL
) STRICT;

-- When it was made, if that was on another machine; and what it took here, as JSON.
ALTER TABLE removals ADD COLUMN made_at TEXT;
ALTER TABLE removals ADD COLUMN erased TEXT;

-- The stamps by which two machines' lists merge. A null set_by is this machine.
ALTER TABLE opt_outs ADD COLUMN set_at TEXT NOT NULL DEFAULT '1970-01-01T00:00:00.000Z';
ALTER TABLE opt_outs ADD COLUMN set_by TEXT;
ALTER TABLE opt_outs ADD COLUMN subtree_at TEXT;
UPDATE opt_outs SET set_at = last.at
  FROM (SELECT name, max(at) AS at FROM opt_out_events GROUP BY name) AS last WHERE last.name = opt_outs.name;
UPDATE opt_outs SET subtree_at = set_at WHERE scope = 'subtree';

-- An entry of this name that was set at or before "through" has been taken off the list.
CREATE TABLE lifted_opt_outs (
  name_hash TEXT PRIMARY KEY,
  through TEXT NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO lifted_opt_outs SELECT sha256(name), max(at) FROM opt_out_events
  WHERE name NOT IN (SELECT name FROM opt_outs) GROUP BY name;

-- 1 if it came unfinished from a backup, and has not been resumed since.
ALTER TABLE crawls ADD COLUMN is_restored INTEGER NOT NULL DEFAULT 0;
`;
