export const peerReview = `
-- Where the crawl ran, in the operator's words.
ALTER TABLE crawls ADD COLUMN vantage TEXT;
-- As JSON, for a crawl that came from a crawl file.
ALTER TABLE crawls ADD COLUMN origin TEXT;

-- Every checked domain counts in one row. An empty name stands for no known CDN.
-- From here on, half_seen_totals also counts a challenge whose status reads as "no card".
CREATE TABLE cdn_totals (
  crawl_id INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
  name TEXT NOT NULL,
  domains INTEGER NOT NULL,
  cards INTEGER NOT NULL,
  challenged INTEGER NOT NULL,
  could_not_see INTEGER NOT NULL,
  PRIMARY KEY (crawl_id, name)
) STRICT, WITHOUT ROWID;

-- Those of the count whose outcome reads as "no card", but that were challenged or half seen.
ALTER TABLE card_fates ADD COLUMN inconclusive INTEGER NOT NULL DEFAULT 0;

-- These are written for all the cards of a crawl at once, along with their standing and group_number. A migration that
-- comes with new rules for validity, groups or search clears sha256, and each crawl is then analysed again.
ALTER TABLE cards ADD COLUMN endpoint TEXT;
ALTER TABLE cards ADD COLUMN protocol_version TEXT;
ALTER TABLE cards ADD COLUMN sha256 TEXT;
CREATE INDEX unanalysed_cards ON cards (crawl_id) WHERE sha256 IS NULL AND domain IS NOT NULL;
CREATE TABLE card_search_texts (
  card_id INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
  text TEXT NOT NULL
) STRICT;

UPDATE editions SET analysis = json_insert(analysis, '$.challenged', NULL, '$.cdns', NULL, '$.protocolVersions', NULL, '$.load', NULL);
`;
