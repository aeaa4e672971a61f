// The section of an edition on the change since an earlier crawl: its tables, their rows, and the queries on them.
import { knownDetail } from '../../shared/cards/vocabulary';
import type { Adoption, Comparison, Share } from '../../shared/reports/comparison';
import type { Query } from '../../shared/reports/reports';
import { percent } from './queries';

export const CHANGE_SCHEMA = `
CREATE TABLE changes (position INTEGER PRIMARY KEY, change TEXT, count INTEGER);
CREATE TABLE why_gone (outcome TEXT, detail TEXT, count INTEGER, PRIMARY KEY (outcome, detail)) WITHOUT ROWID;
CREATE TABLE changed_fields (field TEXT PRIMARY KEY, count INTEGER, was TEXT, became TEXT, alike INTEGER);
CREATE TABLE compared_adoption (position INTEGER PRIMARY KEY, basis TEXT, crawl TEXT, checked INTEGER, cards INTEGER, share REAL, low REAL, high REAL);
CREATE TABLE adoption_change (domains INTEGER, share REAL, low REAL, high REAL);`;

export function* changeRows(comparison: Comparison): Generator<[table: string, ...values: unknown[]]> {
  const { counts, returned, cannotTell, whyGone, goneAs, changedFields, shared, adoption, a, b } = comparison;
  const { notAsked, gone, changed, unchanged } = counts;
  const changes = Object.entries({
    new: counts.new - returned,
    ...(returned > 0 && { 'new: returned': returned }),
    ...(goneAs
      ? {
          'gone: withdrawn': goneAs.withdrawn,
          'gone: blocked or unreachable': goneAs.blocked,
          'gone: no DNS address': goneAs.noSite,
        }
      : { gone }),
    changed,
    unchanged,
    'not checked by both': notAsked - cannotTell,
    'cannot tell': cannotTell,
  });
  for (const [position, [change, count]] of changes.entries()) yield ['changes', position, change, count];
  for (const fate of whyGone ?? []) yield ['why_gone', fate.outcome, knownDetail(fate), fate.count];
  for (const { field, cards, commonest } of changedFields) {
    const [was, became] = [commonest.before, commonest.after].map(
      (json) => json?.replaceAll('"', '') ?? 'absent',
    );
    const change = commonest.cards > 0 ? [was, became, commonest.cards] : [null, null, null];
    yield ['changed_fields', field, cards, ...change];
  }
  yield ['adoption_change', shared.domains, ...shareValues(shared.change)];
  const wholeOf = (id: number): Adoption => adoption.find(({ crawlId }) => crawlId === id) as Adoption;
  const rows = [
    ['Checked by both', 'earlier', { checked: shared.domains, ...shared.a }],
    ['Checked by both', 'this', { checked: shared.domains, ...shared.b }],
    ['Whole crawl', 'earlier', wholeOf(a)],
    ['Whole crawl', 'this', wholeOf(b)],
  ] as const;
  for (const [position, [basis, crawl, found]] of rows.entries())
    yield ['compared_adoption', position, basis, crawl, found.checked, found.cards, ...shareValues(found)];
}

const shareValues = ({ share, interval }: Share): (number | null)[] => [share, ...(interval ?? [null, null])];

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
