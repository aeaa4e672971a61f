export const conditions = `
-- What a run found of its surroundings, as JSON: the authorities, the control and the resolver's habits.
ALTER TABLE crawl_runs ADD COLUMN conditions TEXT;

-- The unprocessed domains that this machine had no way to see, by cause.
CREATE TABLE unseen_totals (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  rank_range TEXT NOT NULL,
  cause TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, rank_range, cause)
) STRICT, WITHOUT ROWID;
`;
