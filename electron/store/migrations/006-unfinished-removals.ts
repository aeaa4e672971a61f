export const unfinishedRemovals = `
-- A removal that has left the tables, but not yet the log, the free pages and every backup.
CREATE TABLE unfinished_removals (
  uid TEXT PRIMARY KEY REFERENCES removals (uid),
  -- 0 if it was cut off. 1 if it ran to its end, and reported what it could not clear.
  was_reported INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
`;
