import { FACTS } from '../../shared/cards/cards';
import { BREAKDOWN_RULE } from '../../shared/crawls/breakdown';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Query } from '../../shared/reports/reports';

const CARDS = '(SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card)';
const CARDS_IN_RANGE =
  '(SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range)';
const CHECKED = '(SELECT sum(checked) FROM ranges)';
const POPULATION = '(SELECT sum(population) FROM ranges)';
const GROUPS = '(SELECT sum(count) FROM group_sizes)';

/** With enough digits for one domain in five million. */
export const percent = (part: string, whole: string): string => `round(100.0 * ${part} / ${whole}, 6)`;

/** A table of card facts is counted twice: by domain, and with each group's best-ranked card standing for it. */
const BY_DOMAIN_AND_GROUP = `sum(count) AS cards, ${percent('sum(count)', CARDS)} AS percent,
  sum(leaders) AS groups, ${percent('sum(leaders)', GROUPS)} AS percent_of_groups`;
const FACT_ROWS = `(
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
)`;

// A table by range ends in a row for all of them, at position 9. A list without ranks has only that row.
const rangeHeading = (isRanked: boolean): string => (isRanked ? 'rank_range' : 'domains');
const reportedRows = (isRanked: boolean): string => (isRanked ? 'ORDER BY position' : 'WHERE position = 9');

const FACT_COUNTS: Query[] = FACTS.flatMap(({ figure, publishedAs }) =>
  figure && typeof publishedAs === 'string' ? [{ ...figure, publishedAs }] : [],
)
  .sort((a, b) => a.place - b.place)
  .map(({ id, title, note, heading, publishedAs }) => ({
    id,
    title,
    note,
    sql: `SELECT value AS ${heading}, ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} WHERE fact = '${publishedAs}'
GROUP BY value ORDER BY cards DESC, value;`,
  }));

const COVERAGE: Query = {
  id: 'coverage',
  title: 'Coverage',
  note: 'Selected domains are those that the crawl took from the list: all of them, or a sample. Unprocessed domains were not checked, because of a local problem, a provider that refused many sites at once, or an early finish. They are left out of every figure. A card that was removed on request still counts.',
  sql: `SELECT sum(population) AS in_the_list, sum(listed) AS listed, sum(checked) AS checked, sum(unprocessed) AS unprocessed,
  ${CARDS} AS cards,
  (SELECT count FROM counts WHERE name = 'cards removed on request') AS removed_on_request
FROM ranges;`,
};

const estimates = (isRanked: boolean): Query[] => [
  {
    id: 'estimated-adoption',
    title: 'Estimated adoption',
    note: `Estimates for the whole list. Each checked domain is weighted by the size of its ${isRanked ? 'rank range' : 'part of the file'}, divided by the number checked there. The bounds are 95% gamma intervals (Fay and Feuer), which hold for rare events.`,
    sql: `WITH weighted AS (
  SELECT rank_range, position, label, population,
    1.0 * ${CARDS_IN_RANGE} * population / checked AS cards
  FROM ranges
), with_total AS (
  SELECT * FROM weighted UNION ALL SELECT 'all', 9, 'All', sum(population), iif(count(cards) = count(*), sum(cards), NULL) FROM weighted
)
SELECT label AS ${rangeHeading(isRanked)}, population AS in_the_list, CAST(round(cards) AS INTEGER) AS estimated_cards,
  low AS lower_bound, high AS upper_bound, ${percent('cards', 'population')} AS estimated_percent
FROM with_total JOIN intervals USING (rank_range) WHERE measure = 'cards' ${isRanked ? 'ORDER BY position' : 'AND position = 9'};`,
  },
  {
    id: 'estimated-outcomes',
    title: 'Estimated outcomes',
    note: 'Estimates for the whole list, weighted and bounded in the same way.',
    sql: `WITH weighted AS (
  SELECT outcome, sum(1.0 * count * population / checked) AS domains FROM totals JOIN ranges USING (rank_range) GROUP BY outcome
)
SELECT outcome, CAST(round(domains) AS INTEGER) AS estimated_domains, low AS lower_bound, high AS upper_bound,
  ${percent('domains', POPULATION)} AS estimated_percent
FROM (
  SELECT outcome, position, low, high, iif(low IS NULL, NULL, coalesce(domains, 0)) AS domains
  FROM outcomes LEFT JOIN weighted USING (outcome) JOIN intervals ON measure = outcome
) ORDER BY position;`,
  },
];

const methodCounts = (isRanked: boolean): Query[] => [
  {
    id: 'adoption',
    title: isRanked ? 'Adoption by rank range' : 'Adoption',
    note: 'Domains that serve a v1.0 or v0.3 card, as a share of those checked.',
    sql: `WITH counted AS (
  SELECT position, label, checked, ${CARDS_IN_RANGE} AS cards
  FROM ranges
)
SELECT label AS ${rangeHeading(isRanked)}, checked, cards, ${percent('cards', 'checked')} AS percent
FROM (SELECT * FROM counted UNION ALL SELECT 9, 'All', sum(checked), sum(cards) FROM counted) ${reportedRows(isRanked)};`,
  },
  {
    id: 'outcomes',
    title: 'Outcomes',
    note: 'Every domain that was checked has exactly one outcome.',
    sql: `SELECT outcome, coalesce(sum(count), 0) AS domains,
  ${percent('coalesce(sum(count), 0)', CHECKED)} AS percent
FROM outcomes LEFT JOIN totals USING (outcome) GROUP BY outcome ORDER BY position;`,
  },
  {
    id: 'details',
    title: 'Outcome details',
    note: 'The status, media type, phase or rule behind each outcome.',
    sql: `SELECT outcome, detail, sum(count) AS domains
FROM totals JOIN outcomes USING (outcome) WHERE detail <> ''
GROUP BY outcome, detail ORDER BY position, domains DESC, detail;`,
  },
  {
    id: 'shape-and-path',
    title: 'Shape and path',
    note: 'The shape of a card is the version of A2A that its top-level fields match. The path is the one that was requested, before any redirect.',
    sql: `SELECT replace(fact, 'path of card-', '') AS shape, replace(value, '/.well-known/', '') AS path,
  ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} WHERE fact LIKE 'path of %' GROUP BY fact, value ORDER BY fact DESC, value;`,
  },
  {
    id: 'skills',
    title: 'Skills',
    note: 'How many skills a card declares.',
    sql: `WITH numbered AS (SELECT CAST(value AS INTEGER) AS number, count, leaders FROM ${FACT_ROWS} WHERE fact = 'skills')
SELECT CASE WHEN number < 3 THEN CAST(number AS TEXT) WHEN number <= 5 THEN '3 to 5' WHEN number <= 10 THEN '6 to 10' ELSE 'over 10' END AS skills,
  ${BY_DOMAIN_AND_GROUP}
FROM numbered GROUP BY 1 ORDER BY min(number);`,
  },
  ...FACT_COUNTS,
  {
    id: 'providers',
    title: 'Provider organisations',
    note: 'Distinct names, compared without case or spacing. Cards that were removed on request no longer have one.',
    sql: `SELECT count AS organisations FROM counts WHERE name = 'provider organisations';`,
  },
];

const VISIBILITY_RULE =
  'Whether the crawl could tell if a domain has a card. No card: the site returned 404, 410 or other content. No DNS address: the name did not resolve. No request sent: the domain has opted out, or its name is invalid. Blocked or unreachable: everything else, such as a 403, a bot challenge, a timeout or a Disallow rule in robots.txt.';
const FUNNEL_RULE =
  'Each row is a subset of the row above. Valid: the card has no errors under its version of A2A. Public endpoint: it declares an HTTPS or gRPC address that is public: a public IP address, or a name under a real top-level domain that is not an example domain. No endpoint was called.';

const counted = (kind: string, heading: string, unit: string, whole: string): string =>
  `SELECT label AS ${heading}, coalesce(sum(count), 0) AS ${unit}, ${percent('coalesce(sum(count), 0)', whole)} AS percent
FROM classes LEFT JOIN class_counts USING (kind, class) WHERE kind = '${kind}' GROUP BY class ORDER BY position;`;

const estimated = (kind: string, heading: string, unit: string): string => `WITH weighted AS (
  SELECT class, sum(1.0 * count * population / checked) AS total FROM class_counts JOIN ranges USING (rank_range) GROUP BY class
)
SELECT label AS ${heading}, CAST(round(total) AS INTEGER) AS estimated_${unit}, ${percent('total', POPULATION)} AS percent,
  ${percent('low', POPULATION)} AS lower_percent, ${percent('high', POPULATION)} AS upper_percent
FROM (
  SELECT label, position, low, high, iif(low IS NULL, NULL, coalesce(total, 0)) AS total
  FROM classes LEFT JOIN weighted USING (class) JOIN intervals ON measure = class WHERE kind = '${kind}'
) ORDER BY position;`;

function censusIntervals(isRanked: boolean, isWhole: boolean): Query {
  const rows = isRanked
    ? `position, label, 1.0 * checked AS n, ${CARDS_IN_RANGE} AS k FROM ranges`
    : `0 AS position, 'All' AS label, 1.0 * ${CHECKED} AS n, ${CARDS} AS k`;
  return {
    id: 'adoption-intervals',
    title: isRanked ? 'Adoption by rank, with intervals' : 'Adoption, with its interval',
    note: `${isWhole ? 'The counts are exact for this list.' : 'The counts leave out the unprocessed domains, which are not a random part of the list.'} A 95% confidence interval (Wilson) shows how much a rate could vary by chance.`,
    sql: `WITH counted AS (
  SELECT ${rows}
), wilson AS (
  SELECT *, (k + 1.9208) / (n + 3.8416) AS centre, 1.96 * sqrt(k * (n - k) / n + 0.9604) / (n + 3.8416) AS spread FROM counted
)
SELECT label AS ${rangeHeading(isRanked)}, ${percent('k', 'n')} AS percent,
  round(100 * max(0, centre - spread), 6) AS lower_percent, round(100 * min(1, centre + spread), 6) AS upper_percent,
  k AS cards, CAST(n AS INTEGER) AS checked
FROM wilson ORDER BY position;`,
  };
}

const SAMPLE_INTERVALS: Query = {
  id: 'adoption-intervals',
  title: 'Estimated adoption by rank, with intervals',
  note: 'Estimated shares of each range, with their 95% intervals.',
  sql: `SELECT label AS rank_range, ${percent(CARDS_IN_RANGE, 'checked')} AS percent,
  ${percent('low', 'population')} AS lower_percent, ${percent('high', 'population')} AS upper_percent,
  ${CARDS_IN_RANGE} AS cards, checked
FROM ranges JOIN intervals USING (rank_range) WHERE measure = 'cards' ORDER BY position;`,
};

const UNRANKED_SAMPLE_INTERVAL: Query = {
  id: 'adoption-intervals',
  title: 'Estimated adoption, with its interval',
  note: 'The estimated share of the whole list, with its 95% interval.',
  sql: `SELECT 'All' AS domains,
  iif(low IS NULL, NULL, ${percent(`(SELECT sum(1.0 * ${CARDS_IN_RANGE} * population / checked) FROM ranges)`, POPULATION)}) AS percent,
  ${percent('low', POPULATION)} AS lower_percent, ${percent('high', POPULATION)} AS upper_percent
FROM intervals WHERE measure = 'cards' AND rank_range = 'all';`,
};

const CDNS: Query = {
  id: 'cdns',
  title: 'CDNs and bot challenges',
  note: `A CDN is recognised by the response headers of the sites behind it, and is named by a letter. A domain that gave no response counts under "No known CDN". A bot challenge is recognised by a short table of headers, cookies and pages, so other challenges are missed. A challenged domain counts as blocked or unreachable, whatever its status. The last column divides all the blocked or unreachable domains among the CDNs.`,
  sql: `SELECT label AS cdn, domains, cards, challenged, could_not_see AS blocked_or_unreachable,
  ${percent('could_not_see', '(SELECT sum(could_not_see) FROM cdns)')} AS percent_of_blocked
FROM cdns ORDER BY position;`,
};

const OFF_SITE: Query = {
  id: 'off-site',
  title: 'Card paths that lead to another host',
  note: "Domains without a card where either card path redirects to another host, which is never contacted. The method's first edition followed such redirects, and at least 7 of its 274 cards were behind one, so that figure is not directly comparable with this one.",
  sql: `SELECT count AS domains FROM counts WHERE name = 'redirected off site';`,
};

function breakdownQueries({ breakdown }: CrawlSummary): Query[] {
  return [...new Set(breakdown?.map(({ column }) => column))].map((column, index) => ({
    id: `breakdown-${index + 1}`,
    title: `Cards by ${column}`,
    note: `The labels are the operator's. ${BREAKDOWN_RULE} The last column is the share of cards among the domains that gave a clear answer.`,
    sql: `SELECT label, checked, cards, could_not_see AS blocked_or_unreachable, ${percent('could_not_see', 'checked')} AS percent_blocked,
  ${percent('cards', '(cards + no_card)')} AS percent_with_card
FROM breakdown WHERE heading = '${column.replaceAll("'", "''")}' ORDER BY position;`,
  }));
}

const SAMPLE_ESTIMATES: Query[] = [
  {
    id: 'estimated-sight',
    title: 'Estimated visibility',
    note: 'For the whole list, weighted, with 95% intervals.',
    sql: estimated('sight', 'sight', 'domains'),
  },
  {
    id: 'estimated-funnel',
    title: 'Estimated valid and public cards',
    note: 'As shares of the whole list, with 95% intervals. Distinct cards cannot be estimated from a sample.',
    sql: estimated('stage', 'stage', 'cards'),
  },
];

function analysisCounts(crawl: CrawlSummary, isRanked: boolean, countsInconclusive: boolean): Query[] {
  const countsChallenges = crawl.challenged !== null;
  // Such a crawl also needs a clear answer at the v1.0 path for "no card".
  const countsOffSite = crawl.redirectedOffSite !== null;
  const inconclusive = countsOffSite
    ? '"No card" needs such an answer for agent-card.json itself, whatever the older agent.json gave.'
    : countsInconclusive
      ? 'In this crawl, "No card" also includes domains where agent-card.json was refused or led to another host, and the older agent.json had no card. Those redirects were not counted.'
      : 'In this crawl, "No card" also includes domains where agent-card.json failed or was disallowed, and the older agent.json had no card.';
  return [
    {
      id: 'sight',
      title: 'Visibility',
      note: `${VISIBILITY_RULE} ${inconclusive}${countsChallenges ? '' : ' This crawl did not record bot challenges, so some may count as "No card".'}`,
      sql: counted('sight', 'sight', 'domains', CHECKED),
    },
    ...(countsChallenges ? [CDNS] : []),
    ...(countsOffSite ? [OFF_SITE] : []),
    {
      id: 'funnel',
      title: 'Valid, public and distinct cards',
      note: `${FUNNEL_RULE} Distinct: cards that share a template, an endpoint or a platform count once.`,
      sql: counted('stage', 'stage', 'cards', CARDS),
    },
    {
      id: 'adoption-seen',
      title: 'Adoption among reachable sites',
      note: 'Cards as a share of the domains whose response showed whether they have a card.',
      sql: `WITH seen AS (
  SELECT position, label, coalesce(sum(count), 0) AS domains, ${CARDS_IN_RANGE} AS cards
  FROM ranges LEFT JOIN (SELECT * FROM class_counts WHERE class IN ('card', 'noCard')) USING (rank_range) GROUP BY position
)
SELECT label AS ${rangeHeading(isRanked)}, domains AS seen, cards, ${percent('cards', 'domains')} AS percent
FROM (SELECT * FROM seen UNION ALL SELECT 9, 'All', sum(domains), sum(cards) FROM seen) ${reportedRows(isRanked)};`,
    },
    {
      id: 'groups',
      title: 'The largest groups of duplicates',
      note: "Two cards are in one group if they have the same public endpoint, template or platform, directly or through other cards. The same template means equal bindings, security schemes, capabilities and skills, ignoring each card's own domain and name. Cards without skills must match in every field. The same platform means a public endpoint on the same registrable domain, which is not their own, and the same skill IDs. Groups include invalid and non-public cards, so there can be more groups than distinct cards.",
      sql: `SELECT size || iif(size = 1, ' card', ' cards') AS size, count AS groups, size * count AS cards, ${percent('size * count', CARDS)} AS percent
FROM group_sizes ORDER BY group_sizes.size DESC LIMIT 10;`,
    },
    {
      id: 'protocol-versions',
      title: 'Declared protocol versions',
      note: 'As major.minor. A card whose interfaces declare several versions counts under each. "other" is text that is not a version number.',
      sql: `SELECT value AS version, ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} WHERE fact = 'protocol version' GROUP BY value ORDER BY cards DESC, value;`,
    },
    {
      id: 'errors',
      title: 'Most common validation errors',
      note: 'By rule. A card can break several.',
      sql: `SELECT value AS rule, ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} WHERE fact = 'error' GROUP BY value ORDER BY cards DESC, value;`,
    },
    {
      id: 'endpoints',
      title: 'Where endpoints are',
      note: "An endpoint is the address at which an agent takes requests. A card's own site is its registrable domain. A card with several endpoints counts in the first row that fits one of them.",
      sql: `SELECT coalesce(label, 'Unknown') AS endpoint, ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} LEFT JOIN classes ON kind = fact AND class = value
WHERE fact = 'endpoint' GROUP BY value ORDER BY position NULLS LAST;`,
    },
  ];
}

const inTheSample = (query: Query): Query => ({
  ...query,
  title: `${query.title}, in the sample`,
  note: `${query.note} These are unweighted counts, and not estimates for the whole list.`,
});

/** Each figure of an edition is the result of its query, run on the edition's aggregates. */
export function crawlQueries(
  crawl: CrawlSummary,
  countsInconclusive: boolean,
): Record<'method' | 'analysis' | 'breakdown', Query[]> {
  const { list, unprocessed } = crawl;
  const isRanked = list.isRanked !== false;
  const unweighted = (queries: Query[]): Query[] => (list.sample ? queries.map(inTheSample) : queries);
  const intervals = list.sample
    ? [isRanked ? SAMPLE_INTERVALS : UNRANKED_SAMPLE_INTERVAL, ...SAMPLE_ESTIMATES]
    : [censusIntervals(isRanked, unprocessed === 0)];
  return {
    method: [COVERAGE, ...(list.sample ? estimates(isRanked) : []), ...unweighted(methodCounts(isRanked))],
    analysis: [...intervals, ...unweighted(analysisCounts(crawl, isRanked, countsInconclusive))],
    breakdown: unweighted(breakdownQueries(crawl)),
  };
}
