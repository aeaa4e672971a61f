-- coverage: Coverage
SELECT sum(population) AS in_the_list, sum(listed) AS listed, sum(checked) AS checked, sum(unprocessed) AS unprocessed,
  (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card) AS cards,
  (SELECT count FROM counts WHERE name = 'cards removed on request') AS removed_on_request
FROM ranges;

-- adoption: Adoption by rank range
WITH counted AS (
  SELECT position, label, checked, (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range) AS cards
  FROM ranges
)
SELECT label AS rank_range, checked, cards, round(100.0 * cards / checked, 3) AS percent
FROM (SELECT * FROM counted UNION ALL SELECT 9, 'All', sum(checked), sum(cards) FROM counted) ORDER BY position;

-- outcomes: Outcomes
SELECT outcome, coalesce(sum(count), 0) AS domains,
  round(100.0 * coalesce(sum(count), 0) / (SELECT sum(checked) FROM ranges), 3) AS percent
FROM outcomes LEFT JOIN totals USING (outcome) GROUP BY outcome ORDER BY position;

-- details: Outcome details
SELECT outcome, detail, sum(count) AS domains
FROM totals JOIN outcomes USING (outcome) WHERE detail <> ''
GROUP BY outcome, detail ORDER BY position, domains DESC, detail;

-- shape-and-path: Shape and path
SELECT replace(fact, 'path of card-', '') AS shape, replace(value, '/.well-known/', '') AS path, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact LIKE 'path of %' GROUP BY fact, value ORDER BY fact DESC, value;

-- skills: Skills
WITH numbered AS (SELECT CAST(value AS INTEGER) AS number, count FROM card_facts WHERE fact = 'skills')
SELECT CASE WHEN number < 3 THEN CAST(number AS TEXT) WHEN number <= 5 THEN '3 to 5' WHEN number <= 10 THEN '6 to 10' ELSE 'over 10' END AS skills,
  sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM numbered GROUP BY 1 ORDER BY min(number);

-- capabilities: Capabilities
SELECT value AS capability, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'capability'
GROUP BY value ORDER BY cards DESC, value;

-- signed: Signed cards
SELECT value AS signed, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'signed'
GROUP BY value ORDER BY cards DESC, value;

-- security: Security schemes
SELECT value AS scheme, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'security'
GROUP BY value ORDER BY cards DESC, value;

-- bindings: Protocol bindings
SELECT value AS binding, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'binding'
GROUP BY value ORDER BY cards DESC, value;

-- cache-control: Caching: Cache-Control
SELECT value AS directive, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'cache-control'
GROUP BY value ORDER BY cards DESC, value;

-- etag: Caching: ETag
SELECT value AS etag, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'etag'
GROUP BY value ORDER BY cards DESC, value;

-- content-type: Media types
SELECT value AS media_type, sum(count) AS cards,
  round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 1) AS percent
FROM card_facts WHERE fact = 'content-type'
GROUP BY value ORDER BY cards DESC, value;

-- providers: Provider organisations
SELECT count AS organisations FROM counts WHERE name = 'provider organisations';
