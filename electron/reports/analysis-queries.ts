import { BREAKDOWN_RULE } from '../../shared/crawls/breakdown';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Comparison } from '../../shared/reports/comparison';
import type { Query } from '../../shared/reports/reports';
import {
  reportedRows,
  rangeHeading,
  BY_DOMAIN_AND_GROUP,
  CARDS,
  CARDS_IN_RANGE,
  CHECKED,
  FACT_ROWS,
  inTheSample,
  percent,
} from './queries';

const POPULATION = '(SELECT sum(population) FROM ranges)';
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

export function breakdownQueries({ breakdown, list }: CrawlSummary): Query[] {
  const queries = [...new Set(breakdown?.map(({ column }) => column))].map((column, index) => ({
    id: `breakdown-${index + 1}`,
    title: `Cards by ${column}`,
    note: `The labels are the operator's. ${BREAKDOWN_RULE} The last column is the share of cards among the domains that gave a clear answer.`,
    sql: `SELECT label, checked, cards, could_not_see AS blocked_or_unreachable, ${percent('could_not_see', 'checked')} AS percent_blocked,
  ${percent('cards', '(cards + no_card)')} AS percent_with_card
FROM breakdown WHERE heading = '${column.replaceAll("'", "''")}' ORDER BY position;`,
  }));
  return list.sample ? queries.map(inTheSample) : queries;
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

function countQueries(crawl: CrawlSummary, isRanked: boolean, countsInconclusive: boolean): Query[] {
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

export function analysisQueries(crawl: CrawlSummary, countsInconclusive: boolean): Query[] {
  const isRanked = crawl.list.isRanked !== false;
  const counts = countQueries(crawl, isRanked, countsInconclusive);
  if (!crawl.list.sample) return [censusIntervals(isRanked, crawl.unprocessed === 0), ...counts];
  return [
    isRanked ? SAMPLE_INTERVALS : UNRANKED_SAMPLE_INTERVAL,
    ...SAMPLE_ESTIMATES,
    ...counts.map(inTheSample),
  ];
}

export function changeQueries({ hasSample, whyGone }: Comparison): Query[] {
  const shares = hasSample
    ? `${percent('cards', 'checked')} AS unweighted_percent, round(100 * share, 6) AS estimated_percent,
  round(100 * low, 6) AS lower_percent, round(100 * high, 6) AS upper_percent`
    : 'round(100 * share, 6) AS percent';
  const causes: Query = {
    id: 'change-why-gone',
    title: 'Why cards are gone',
    note: 'What this crawl found on the domains whose card is gone.',
    sql: `SELECT outcome, detail, count AS cards FROM why_gone ORDER BY count DESC, outcome, detail;`,
  };
  return [
    {
      id: 'change-adoption',
      title: 'Adoption, then and now',
      note: `On the domains that both crawls checked, and over all the domains of each crawl.${hasSample ? " The cards and the unweighted share count only what was checked. A sample's estimate is weighted to its whole list, and has its 95% interval." : ''}`,
      sql: `SELECT basis, crawl, checked, cards, ${shares}
FROM compared_adoption ORDER BY position;`,
    },
    {
      id: 'change-interval',
      title: hasSample ? 'Estimated change in adoption' : 'Change in adoption',
      note: `In percentage points, on the domains that both crawls checked. Cards that can no longer be seen count as lost. The 95% interval combines those of the new and the gone cards (MOVER, by Zou and Donner).${hasSample ? ' It is weighted to the whole list.' : ' The change is exact for these domains, and the interval shows how much it could vary by chance.'}`,
      sql: `SELECT domains, round(100 * share, 6) AS change_points, round(100 * low, 6) AS lower_points, round(100 * high, 6) AS upper_points
FROM adoption_change;`,
    },
    {
      id: 'change-cards',
      title: 'New, gone and changed cards',
      note: `A card is new or gone only if both crawls checked its domain. A card is withdrawn if the site now shows that it has none. One that is blocked or unreachable may still be there, and a new one may have been there but blocked before. One that has returned was also found by a still earlier crawl.${hasSample ? ' These are plain counts, in the sample.' : ''}`,
      sql: `SELECT change, count AS cards FROM changes WHERE count > 0 OR change NOT IN ('not checked by both', 'cannot tell') ORDER BY position;`,
    },
    ...(whyGone ? [causes] : []),
    {
      id: 'change-fields',
      title: 'Changed fields',
      note: 'Up to thirty fields, the most often changed first. Values are shown only if they are standard ones, since others could identify a site.',
      sql: `SELECT field, coalesce(was || ' to ' || became || ' in ' || alike, '') AS commonest_change, count AS cards
FROM changed_fields ORDER BY count DESC, field;`,
    },
  ];
}
