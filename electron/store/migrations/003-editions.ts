export const editions = `
-- An edition is frozen: it keeps its files as they were published, and outlives its crawl.
CREATE TABLE editions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uid TEXT NOT NULL UNIQUE,
  crawl_id INTEGER NOT NULL,
  crawl_started_at TEXT NOT NULL,
  published_at TEXT NOT NULL,
  figures TEXT NOT NULL,
  warnings TEXT NOT NULL,
  files_zip BLOB NOT NULL
) STRICT;
`;
