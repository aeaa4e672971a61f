import type { Figure } from '../../shared/reports/reports';

export type Query = Pick<Figure, 'id' | 'title' | 'note' | 'sql'>;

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

/** What decides which queries an edition has. */
export interface Recorded {
  isSample: boolean;
  isRanked: boolean;
  countsInconclusive: boolean;
  countsChallenges: boolean;
  /** Such a crawl also needs a clear answer at the v1.0 path for "no card". */
  countsOffSite: boolean;
  /** No domain was left unprocessed. */
  isWhole: boolean;
}

// A table by range ends in a row for all of them, at position 9. A list without ranks has only that row.
export const rangeHeading = (isRanked: boolean): string => (isRanked ? 'rank_range' : 'domains');
export const reportedRows = (isRanked: boolean): string =>
  isRanked ? 'ORDER BY position' : 'WHERE position = 9';
