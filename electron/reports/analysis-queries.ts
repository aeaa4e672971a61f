import { inTheSample } from './queries';
import {
  BY_DOMAIN_AND_GROUP,
  CARDS,
  CARDS_IN_RANGE,
  CHECKED,
  FACT_ROWS,
  percent,
  type Query,
} from './sql-parts';

const POPULATION = '(SELECT sum(population) FROM ranges)';
const SIGHT_RULE =
  'No card: other JSON, no JSON, 404 or 410. No site: the name has no address. Not asked: opted out or invalid. Could not see: all else, such as a 403, a timeout or a robots.txt that forbids.';
const FUNNEL_RULE =
  'Each stage is a part of the one before. Valid: no validator error for its version. Public endpoint: HTTPS or gRPC on a public name or address, and no example domain. No endpoint was called.';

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

const CENSUS_INTERVALS: Query = {
  id: 'adoption-intervals',
  title: 'Adoption by rank, with intervals',
  note: "The counts are exact for this list. Wilson's 95% intervals show how far a rate on so many domains could differ by chance alone.",
  sql: `WITH counted AS (
  SELECT position, label, 1.0 * checked AS n, ${CARDS_IN_RANGE} AS k FROM ranges
), wilson AS (
  SELECT *, (k + 1.9208) / (n + 3.8416) AS centre, 1.96 * sqrt(k * (n - k) / n + 0.9604) / (n + 3.8416) AS spread FROM counted
)
SELECT label AS rank_range, ${percent('k', 'n')} AS percent,
  round(100 * max(0, centre - spread), 6) AS lower_percent, round(100 * min(1, centre + spread), 6) AS upper_percent
FROM wilson ORDER BY position;`,
};

const SAMPLE_ESTIMATES: Query[] = [
  {
    id: 'adoption-intervals',
    title: 'Adoption by rank, with intervals',
    note: 'Estimated shares of each range, with their 95% intervals.',
    sql: `SELECT label AS rank_range, ${percent(CARDS_IN_RANGE, 'checked')} AS percent,
  ${percent('low', 'population')} AS lower_percent, ${percent('high', 'population')} AS upper_percent
FROM ranges JOIN intervals USING (rank_range) WHERE measure = 'cards' ORDER BY position;`,
  },
  {
    id: 'estimated-sight',
    title: 'Estimated sight',
    note: 'For the whole list, weighted, with 95% intervals.',
    sql: estimated('sight', 'sight', 'domains'),
  },
  {
    id: 'estimated-funnel',
    title: 'Estimated funnel',
    note: 'As shares of the whole list, with 95% intervals. Distinct cards cannot be estimated from a sample.',
    sql: estimated('stage', 'stage', 'cards'),
  },
];

function countQueries(countsHalfSeen: boolean): Query[] {
  const halfSeen = countsHalfSeen
    ? 'A domain with no card at the old path, whose new path got no answer or was barred, could not be seen.'
    : 'This crawl did not count the domains whose new path failed before the old one showed no card, so some under "no card" were not seen.';
  return [
    {
      id: 'sight',
      title: 'Sight',
      note: `${SIGHT_RULE} ${halfSeen}`,
      sql: counted('sight', 'sight', 'domains', CHECKED),
    },
    {
      id: 'funnel',
      title: 'From served to distinct',
      note: `${FUNNEL_RULE} Distinct: each group counts once.`,
      sql: counted('stage', 'stage', 'cards', CARDS),
    },
    {
      id: 'adoption-seen',
      title: 'Adoption where Canvass could see',
      note: 'Cards as a share of the domains that showed either a card or no card.',
      sql: `WITH seen AS (
  SELECT position, label, coalesce(sum(count), 0) AS domains, ${CARDS_IN_RANGE} AS cards
  FROM ranges LEFT JOIN (SELECT * FROM class_counts WHERE class IN ('card', 'noCard')) USING (rank_range) GROUP BY position
)
SELECT label AS rank_range, domains AS seen, cards, ${percent('cards', 'domains')} AS percent
FROM (SELECT * FROM seen UNION ALL SELECT 9, 'All', sum(domains), sum(cards) FROM seen) ORDER BY position;`,
    },
    {
      id: 'groups',
      title: 'The largest groups',
      note: "Cards are in one group if a chain of links joins them: the same public endpoint, or the same bindings, security, capabilities and skills once each card's domain and name are blanked out. Cards without skills must be equal throughout.",
      sql: `SELECT size || iif(size = 1, ' card', ' cards') AS size, count AS groups, size * count AS cards, ${percent('size * count', CARDS)} AS percent
FROM group_sizes ORDER BY group_sizes.size DESC LIMIT 10;`,
    },
    {
      id: 'errors',
      title: 'Commonest validator errors',
      note: 'By rule. A card can break several.',
      sql: `SELECT value AS rule, ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} WHERE fact = 'error' GROUP BY value ORDER BY cards DESC, value;`,
    },
    {
      id: 'endpoints',
      title: 'Where endpoints are',
      note: "A card's own site is its registrable domain. A card with several endpoints counts under the first class that one of them fits.",
      sql: `SELECT coalesce(label, 'Unknown') AS endpoint, ${BY_DOMAIN_AND_GROUP}
FROM ${FACT_ROWS} LEFT JOIN classes ON kind = fact AND class = value
WHERE fact = 'endpoint' GROUP BY value ORDER BY position NULLS LAST;`,
    },
  ];
}

export function analysisQueries(isSample: boolean, countsHalfSeen: boolean): Query[] {
  const counts = countQueries(countsHalfSeen);
  return isSample ? [...SAMPLE_ESTIMATES, ...counts.map(inTheSample)] : [CENSUS_INTERVALS, ...counts];
}

export function changeQueries(hasSample: boolean, knowsWhy: boolean): Query[] {
  const bounds = hasSample
    ? ', round(100 * low, 6) AS lower_percent, round(100 * high, 6) AS upper_percent'
    : '';
  const whyGone: Query = {
    id: 'change-why-gone',
    title: 'Why cards went',
    note: 'What this crawl found on the domains whose card is gone.',
    sql: `SELECT outcome, detail, count AS cards FROM why_gone ORDER BY count DESC, outcome, detail;`,
  };
  return [
    {
      id: 'change-adoption',
      title: 'Adoption, then and now',
      note: `On the domains that both crawls checked, and on the whole of each.${hasSample ? " A sample's share is weighted, and has its 95% interval." : ''}`,
      sql: `SELECT basis, crawl, checked, cards, round(100 * share, 6) AS percent${bounds}
FROM compared_adoption ORDER BY position;`,
    },
    {
      id: 'change-cards',
      title: 'New, gone and changed cards',
      note: `A card is new or gone only if both crawls checked its domain.${hasSample ? ' These are plain counts, in the sample.' : ''}`,
      sql: `SELECT change, count AS cards FROM changes WHERE count > 0 OR position < 4 ORDER BY position;`,
    },
    ...(knowsWhy ? [whyGone] : []),
    {
      id: 'change-fields',
      title: 'Changed fields',
      note: 'The thirty commonest at most. A change is shown only if both its values are known words.',
      sql: `SELECT field, coalesce(was || ' to ' || became || ' in ' || alike, '') AS commonest_change, count AS cards
FROM changed_fields ORDER BY count DESC, field;`,
    },
  ];
}
