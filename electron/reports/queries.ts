import { FACTS } from '../../shared/cards/cards';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Query } from '../../shared/reports/reports';

export const CARDS =
  '(SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card)';
export const CARDS_IN_RANGE =
  '(SELECT coalesce(sum(count), 0) FROM totals JOIN outcomes USING (outcome) WHERE is_card AND rank_range = ranges.rank_range)';
export const CHECKED = '(SELECT sum(checked) FROM ranges)';
const GROUPS = '(SELECT sum(count) FROM group_sizes)';

/** With enough digits for one domain in five million. */
export const percent = (part: string, whole: string): string => `round(100.0 * ${part} / ${whole}, 6)`;

/** A table of card facts is counted twice: by domain, and with each group's best-ranked card standing for it. */
export const BY_DOMAIN_AND_GROUP = `sum(count) AS cards, ${percent('sum(count)', CARDS)} AS percent,
  sum(leaders) AS groups, ${percent('sum(leaders)', GROUPS)} AS percent_of_groups`;
export const FACT_ROWS = `(
  SELECT fact, value, count, 0 AS leaders FROM card_facts UNION ALL SELECT fact, value, 0, count FROM group_facts
)`;

// A table by range ends in a row for all of them, at position 9. A list without ranks has only that row.
export const rangeHeading = (isRanked: boolean): string => (isRanked ? 'rank_range' : 'domains');
export const reportedRows = (isRanked: boolean): string =>
  isRanked ? 'ORDER BY position' : 'WHERE position = 9';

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
  ${percent('domains', '(SELECT sum(population) FROM ranges)')} AS estimated_percent
FROM (
  SELECT outcome, position, low, high, iif(low IS NULL, NULL, coalesce(domains, 0)) AS domains
  FROM outcomes LEFT JOIN weighted USING (outcome) JOIN intervals ON measure = outcome
) ORDER BY position;`,
  },
];

const counts = (isRanked: boolean): Query[] => [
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

export const inTheSample = (query: Query): Query => ({
  ...query,
  title: `${query.title}, in the sample`,
  note: `${query.note} These are unweighted counts, and not estimates for the whole list.`,
});

/** The method's own figures. Each is the result of its query, run on the edition's aggregates. */
export function methodQueries({ list }: CrawlSummary): Query[] {
  const isRanked = list.isRanked !== false;
  return list.sample
    ? [COVERAGE, ...estimates(isRanked), ...counts(isRanked).map(inTheSample)]
    : [COVERAGE, ...counts(isRanked)];
}
