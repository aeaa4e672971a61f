import type { Figure } from '../../shared/reports';

export type Query = Pick<Figure, 'id' | 'title' | 'note' | 'sql'>;

const CARDS = '(SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card)';
const CARDS_IN_RANGE =
  '(SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range)';

function cardFact(fact: string, column: string): string {
  return `SELECT value AS ${column}, sum(count) AS cards,
  round(100.0 * sum(count) / ${CARDS}, 1) AS percent
FROM card_facts WHERE fact = '${fact}'
GROUP BY value ORDER BY cards DESC, value;`;
}

const COVERAGE: Query = {
  id: 'coverage',
  title: 'Coverage',
  note: 'Listed domains are those that the crawl took from the list: all, or a sample. Unprocessed domains were cut off by a fault on our side. They are not counted, and were not asked again. A card that was removed on request still counts.',
  sql: `SELECT sum(population) AS in_the_list, sum(listed) AS listed, sum(checked) AS checked, sum(unprocessed) AS unprocessed,
  ${CARDS} AS cards,
  (SELECT count FROM counts WHERE name = 'cards removed on request') AS removed_on_request
FROM ranges;`,
};

const ESTIMATES: Query[] = [
  {
    id: 'estimated-adoption',
    title: 'Estimated adoption',
    note: "Estimates for the whole list. Each checked domain stands for its range's size over the number checked there. The bounds are 95% gamma intervals (Fay and Feuer), which hold for rare events.",
    sql: `WITH weighted AS (
  SELECT rank_range, position, label, population,
    1.0 * ${CARDS_IN_RANGE} * population / checked AS cards
  FROM ranges
), with_total AS (
  SELECT * FROM weighted UNION ALL SELECT 'all', 9, 'All', sum(population), sum(cards) FROM weighted
)
SELECT label AS rank_range, population AS in_the_list, CAST(round(cards) AS INTEGER) AS estimated_cards,
  low AS lower_bound, high AS upper_bound, round(100 * cards / population, 3) AS estimated_percent
FROM with_total JOIN intervals USING (rank_range) WHERE measure = 'cards' ORDER BY position;`,
  },
  {
    id: 'estimated-outcomes',
    title: 'Estimated outcomes',
    note: 'Estimates for the whole list, weighted and bounded in the same way.',
    sql: `WITH weighted AS (
  SELECT outcome, sum(1.0 * count * population / checked) AS domains FROM totals JOIN ranges USING (rank_range) GROUP BY outcome
)
SELECT outcome, CAST(round(coalesce(domains, 0)) AS INTEGER) AS estimated_domains, low AS lower_bound, high AS upper_bound,
  round(100 * coalesce(domains, 0) / (SELECT sum(population) FROM ranges), 3) AS estimated_percent
FROM outcomes LEFT JOIN weighted USING (outcome) JOIN intervals ON measure = outcome ORDER BY position;`,
  },
];

const COUNTS: Query[] = [
  {
    id: 'adoption',
    title: 'Adoption by rank range',
    note: 'Domains that serve a card of either shape, at either path, as a share of those checked.',
    sql: `WITH counted AS (
  SELECT position, label, checked, ${CARDS_IN_RANGE} AS cards
  FROM ranges
)
SELECT label AS rank_range, checked, cards, round(100.0 * cards / checked, 3) AS percent
FROM (SELECT * FROM counted UNION ALL SELECT 9, 'All', sum(checked), sum(cards) FROM counted) ORDER BY position;`,
  },
  {
    id: 'outcomes',
    title: 'Outcomes',
    note: 'Every domain that was checked has exactly one.',
    sql: `SELECT outcome, coalesce(sum(count), 0) AS domains,
  round(100.0 * coalesce(sum(count), 0) / (SELECT sum(checked) FROM ranges), 3) AS percent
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
    note: 'The path is the one first asked for, before any redirect.',
    sql: `SELECT replace(fact, 'path of card-', '') AS shape, replace(value, '/.well-known/', '') AS path, sum(count) AS cards,
  round(100.0 * sum(count) / ${CARDS}, 1) AS percent
FROM card_facts WHERE fact LIKE 'path of %' GROUP BY fact, value ORDER BY fact DESC, value;`,
  },
  {
    id: 'skills',
    title: 'Skills',
    note: 'How many skills a card declares.',
    sql: `WITH numbered AS (SELECT CAST(value AS INTEGER) AS number, count FROM card_facts WHERE fact = 'skills')
SELECT CASE WHEN number < 3 THEN CAST(number AS TEXT) WHEN number <= 5 THEN '3 to 5' WHEN number <= 10 THEN '6 to 10' ELSE 'over 10' END AS skills,
  sum(count) AS cards, round(100.0 * sum(count) / ${CARDS}, 1) AS percent
FROM numbered GROUP BY 1 ORDER BY min(number);`,
  },
  {
    id: 'capabilities',
    title: 'Capabilities',
    note: 'Flags that are declared true. A card can have several.',
    sql: cardFact('capability', 'capability'),
  },
  {
    id: 'signed',
    title: 'Signed cards',
    note: 'Signed means a non-empty signatures array. No signature was verified.',
    sql: cardFact('signed', 'signed'),
  },
  {
    id: 'security',
    title: 'Security schemes',
    note: 'A card can have several.',
    sql: cardFact('security', 'scheme'),
  },
  {
    id: 'bindings',
    title: 'Protocol bindings',
    note: 'A card can have several.',
    sql: cardFact('binding', 'binding'),
  },
  {
    id: 'cache-control',
    title: 'Caching: Cache-Control',
    note: 'By the first of no-store, no-cache and max-age that the header has.',
    sql: cardFact('cache-control', 'directive'),
  },
  {
    id: 'etag',
    title: 'Caching: ETag',
    note: 'An ETag lets a client revalidate a card.',
    sql: cardFact('etag', 'etag'),
  },
  {
    id: 'content-type',
    title: 'Media types',
    note: 'The type plays no part in recognising a card.',
    sql: cardFact('content-type', 'media_type'),
  },
  {
    id: 'providers',
    title: 'Provider organisations',
    note: 'Distinct names, compared without case or spacing. Cards that were removed on request no longer have one.',
    sql: `SELECT count AS organisations FROM counts WHERE name = 'provider organisations';`,
  },
];

/** Every figure of an edition is the result of one of these, run on its aggregates. */
export function queriesFor(isSample: boolean): Query[] {
  if (!isSample) return [COVERAGE, ...COUNTS];
  return [
    COVERAGE,
    ...ESTIMATES,
    ...COUNTS.map((query) => ({ ...query, title: `${query.title}, in the sample` })),
  ];
}
