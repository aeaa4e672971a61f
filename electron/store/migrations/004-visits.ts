export const visits = `
CREATE TABLE visits (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uid TEXT NOT NULL UNIQUE,
  started_at TEXT NOT NULL,
  urls TEXT NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  seal TEXT
) STRICT;

-- A removal empties host and entry. The hashes stay, so the rest of the log can still be verified.
CREATE TABLE audit_entries (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  visit_uid TEXT NOT NULL,
  position INTEGER NOT NULL,
  host TEXT,
  entry TEXT,
  digest TEXT NOT NULL,
  hash TEXT NOT NULL
) STRICT;
CREATE INDEX audit_entries_in_order ON audit_entries (visit_uid, position);
CREATE INDEX audit_entries_by_host ON audit_entries (host);
`;
