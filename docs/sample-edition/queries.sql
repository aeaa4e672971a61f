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
SELECT label AS rank_range, checked, cards, round(100.0 * cards / checked, 6) AS percent
FROM (SELECT * FROM counted UNION ALL SELECT 9, 'All', sum(checked), sum(cards) FROM counted) ORDER BY position;

-- outcomes: Outcomes
SELECT outcome, coalesce(sum(count), 0) AS domains,
  round(100.0 * coalesce(sum(count), 0) / (SELECT sum(checked) FROM ranges), 6) AS percent
FROM outcomes LEFT JOIN totals USING (outcome) GROUP BY outcome ORDER BY position;

-- details: Outcome details
SELECT outcome, detail, sum(count) AS domains
FROM totals JOIN outcomes USING (outcome) WHERE detail <> ''
GROUP BY outcome, detail ORDER BY position, domains DESC, detail;

-- shape-and-path: Shape and path
SELECT replace(fact, 'path of card-', '') AS shape, replace(value, '/.well-known/', '') AS path,
  sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact LIKE 'path of %' GROUP BY fact, value ORDER BY fact DESC, value;

-- skills: Skills
WITH numbered AS (SELECT CAST(value AS INTEGER) AS number, count, leaders FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'skills')
SELECT CASE WHEN number < 3 THEN CAST(number AS TEXT) WHEN number <= 5 THEN '3 to 5' WHEN number <= 10 THEN '6 to 10' ELSE 'over 10' END AS skills,
  sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM numbered GROUP BY 1 ORDER BY min(number);

-- capabilities: Capabilities
SELECT value AS capability, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'capability'
GROUP BY value ORDER BY cards DESC, value;

-- signed: Signed cards
SELECT value AS signed, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'signed'
GROUP BY value ORDER BY cards DESC, value;

-- security: Security schemes
SELECT value AS scheme, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'security'
GROUP BY value ORDER BY cards DESC, value;

-- bindings: Protocol bindings
SELECT value AS binding, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'binding'
GROUP BY value ORDER BY cards DESC, value;

-- cache-control: Caching: Cache-Control
SELECT value AS directive, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'cache-control'
GROUP BY value ORDER BY cards DESC, value;

-- etag: Caching: ETag
SELECT value AS etag, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'etag'
GROUP BY value ORDER BY cards DESC, value;

-- content-type: Media types
SELECT value AS media_type, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'content-type'
GROUP BY value ORDER BY cards DESC, value;

-- providers: Provider organisations
SELECT count AS organisations FROM counts WHERE name = 'provider organisations';

-- adoption-intervals: Adoption by rank, with intervals
WITH counted AS (
  SELECT position, label, 1.0 * checked AS n, (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range) AS k FROM ranges
), wilson AS (
  SELECT *, (k + 1.9208) / (n + 3.8416) AS centre, 1.96 * sqrt(k * (n - k) / n + 0.9604) / (n + 3.8416) AS spread FROM counted
)
SELECT label AS rank_range, round(100.0 * k / n, 6) AS percent,
  round(100 * max(0, centre - spread), 6) AS lower_percent, round(100 * min(1, centre + spread), 6) AS upper_percent
FROM wilson ORDER BY position;

-- sight: Sight
SELECT label AS sight, coalesce(sum(count), 0) AS domains, round(100.0 * coalesce(sum(count), 0) / (SELECT sum(checked) FROM ranges), 6) AS percent
FROM classes LEFT JOIN class_counts USING (kind, class) WHERE kind = 'sight' GROUP BY class ORDER BY position;

-- funnel: From served to distinct
SELECT label AS stage, coalesce(sum(count), 0) AS cards, round(100.0 * coalesce(sum(count), 0) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent
FROM classes LEFT JOIN class_counts USING (kind, class) WHERE kind = 'stage' GROUP BY class ORDER BY position;

-- adoption-seen: Adoption where Canvass could see
WITH seen AS (
  SELECT position, label, coalesce(sum(count), 0) AS domains, (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range) AS cards
  FROM ranges LEFT JOIN (SELECT * FROM class_counts WHERE class IN ('card', 'noCard')) USING (rank_range) GROUP BY position
)
SELECT label AS rank_range, domains AS seen, cards, round(100.0 * cards / domains, 6) AS percent
FROM (SELECT * FROM seen UNION ALL SELECT 9, 'All', sum(domains), sum(cards) FROM seen) ORDER BY position;

-- groups: The largest groups
SELECT size || iif(size = 1, ' card', ' cards') AS size, count AS groups, size * count AS cards, round(100.0 * size * count / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent
FROM group_sizes ORDER BY group_sizes.size DESC LIMIT 10;

-- errors: Commonest validator errors
SELECT value AS rule, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'error' GROUP BY value ORDER BY cards DESC, value;

-- endpoints: Where endpoints are
SELECT coalesce(label, 'Unknown') AS endpoint, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) LEFT JOIN classes ON kind = fact AND class = value
WHERE fact = 'endpoint' GROUP BY value ORDER BY position NULLS LAST;
