export const analysis = `
-- 1 if the crawl has kept half_seen_totals from its start.
ALTER TABLE crawls ADD COLUMN counts_half_seen INTEGER NOT NULL DEFAULT 0;
-- The start of the crawl whose cards card_fates follows. A restore can change a number, but not that.
ALTER TABLE crawls ADD COLUMN baseline TEXT;

-- Domains with no card at the old path, whose new path got no answer or was barred.
CREATE TABLE half_seen_totals (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  rank_range TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, rank_range)
) STRICT, WITHOUT ROWID;

-- The totals of the domains that had a card in the baseline.
CREATE TABLE card_fates (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  outcome TEXT NOT NULL,
  detail TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, outcome, detail)
) STRICT, WITHOUT ROWID;

-- Positions in the seed list that were claimed and have no outcome: under way, or unprocessed.
CREATE TABLE unchecked_positions (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  position INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, position)
) STRICT, WITHOUT ROWID;

-- Set by a removal, since the card can no longer be analysed: its standing as JSON, and its whole group's number.
ALTER TABLE cards ADD COLUMN standing TEXT;
ALTER TABLE cards ADD COLUMN group_number INTEGER;

-- As JSON: the findings, the sight, the funnel, and what the operator asked for.
ALTER TABLE editions ADD COLUMN analysis TEXT;
`;
