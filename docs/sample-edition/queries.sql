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
  round(100 * max(0, centre - spread), 6) AS lower_percent, round(100 * min(1, centre + spread), 6) AS upper_percent,
  k AS cards, CAST(n AS INTEGER) AS checked
FROM wilson ORDER BY position;

-- sight: Visibility
SELECT label AS sight, coalesce(sum(count), 0) AS domains, round(100.0 * coalesce(sum(count), 0) / (SELECT sum(checked) FROM ranges), 6) AS percent
FROM classes LEFT JOIN class_counts USING (kind, class) WHERE kind = 'sight' GROUP BY class ORDER BY position;

-- cdns: CDNs and bot challenges
SELECT label AS cdn, domains, cards, challenged, could_not_see AS blocked_or_unreachable,
  round(100.0 * could_not_see / (SELECT sum(could_not_see) FROM cdns), 6) AS percent_of_blocked
FROM cdns ORDER BY position;

-- off-site: Card paths that lead to another host
SELECT count AS domains FROM counts WHERE name = 'redirected off site';

-- funnel: Valid, public and distinct cards
SELECT label AS stage, coalesce(sum(count), 0) AS cards, round(100.0 * coalesce(sum(count), 0) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent
FROM classes LEFT JOIN class_counts USING (kind, class) WHERE kind = 'stage' GROUP BY class ORDER BY position;

-- adoption-seen: Adoption among reachable sites
WITH seen AS (
  SELECT position, label, coalesce(sum(count), 0) AS domains, (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range) AS cards
  FROM ranges LEFT JOIN (SELECT * FROM class_counts WHERE class IN ('card', 'noCard')) USING (rank_range) GROUP BY position
)
SELECT label AS rank_range, domains AS seen, cards, round(100.0 * cards / domains, 6) AS percent
FROM (SELECT * FROM seen UNION ALL SELECT 9, 'All', sum(domains), sum(cards) FROM seen) ORDER BY position;

-- groups: The largest groups of duplicates
SELECT size || iif(size = 1, ' card', ' cards') AS size, count AS groups, size * count AS cards, round(100.0 * size * count / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent
FROM group_sizes ORDER BY group_sizes.size DESC LIMIT 10;

-- protocol-versions: Declared protocol versions
SELECT value AS version, sum(count) AS cards, round(100.0 * sum(count) / (SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card), 6) AS percent,
  sum(leaders) AS groups, round(100.0 * sum(leaders) / (SELECT sum(count) FROM group_sizes), 6) AS percent_of_groups
FROM (
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
) WHERE fact = 'protocol version' GROUP BY value ORDER BY cards DESC, value;

-- errors: Most common validation errors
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

-- change-adoption: Adoption, then and now
SELECT basis, crawl, checked, cards, round(100 * share, 6) AS percent
FROM compared_adoption ORDER BY position;

-- change-interval: Change in adoption
SELECT domains, round(100 * share, 6) AS change_points, round(100 * low, 6) AS lower_points, round(100 * high, 6) AS upper_points
FROM adoption_change;

-- change-cards: New, gone and changed cards
SELECT change, count AS cards FROM changes WHERE count > 0 OR change NOT IN ('not checked by both', 'cannot tell') ORDER BY position;

-- change-why-gone: Why cards are gone
SELECT outcome, detail, count AS cards FROM why_gone ORDER BY count DESC, outcome, detail;

-- change-fields: Changed fields
SELECT field, coalesce(was || ' to ' || became || ' in ' || alike, '') AS commonest_change, count AS cards
FROM changed_fields ORDER BY count DESC, field;

-- load: Load on sites
SELECT (SELECT count FROM counts WHERE name = 'requests') AS requests,
  (SELECT count FROM counts WHERE name = 'connection attempts') AS connection_attempts,
  (SELECT count FROM counts WHERE name = 'bytes received') AS bytes_received,
  (SELECT count FROM counts WHERE name = 'most requests a second to one address') AS most_requests_a_second_to_one_address;

-- own-checks: Checks of the crawl's own network
SELECT (SELECT count FROM counts WHERE name = 'connectivity checks') AS connectivity_checks,
  (SELECT count FROM counts WHERE name = 'DNS checks') AS dns_checks;

-- opt-outs: Opt-outs and requests from sites
SELECT (SELECT coalesce(sum(count), 0) FROM totals WHERE outcome = 'opted-out') AS domains_opted_out,
  (SELECT count FROM counts WHERE name = 'opt-out entries') AS opt_out_entries,
  (SELECT count FROM counts WHERE name = 'support cases') AS support_cases,
  (SELECT count FROM counts WHERE name = 'removals') AS removals;
