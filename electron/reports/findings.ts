import { formatCount, formatShare, plural } from '../../shared/basics/format';
import type { Stage } from '../../shared/cards/analysis';
import type { Visibility } from '../../shared/census/visibility';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Comparison } from '../../shared/reports/comparison';
import { describeGone, describeSharedAdoption, describeWhyGone } from '../../shared/reports/comparison-view';
import { recordsOf } from './figure-view';
import type { EditionAnalysis, Figure, SqlValue } from '../../shared/reports/reports';

export interface Evidence {
  crawl: CrawlSummary;
  figures: readonly Figure[];
  sight: Record<Visibility, number>;
  funnel: Record<Stage, number>;
  cdns: EditionAnalysis['cdns'];
  /** Cards that were removed before their stage was kept. */
  unknown: number;
}

export const recordsIn = (figures: readonly Figure[], wanted: string): Record<string, SqlValue>[] =>
  figures.filter(({ id }) => id === wanted).flatMap(recordsOf);
const count = (value?: SqlValue): string => formatCount(Number(value));
const share = (value?: SqlValue): string => formatShare(Number(value), 100);

function adoption({ crawl, figures, sight }: Evidence): string {
  const { checked, unprocessed, list } = crawl;
  const lost = unprocessed > 0 ? ` Another ${plural(unprocessed, 'was', 'were')} not checked.` : '';
  if (checked === 0) return 'No domain was checked.';
  if (!list.sample)
    return `${formatCount(sight.card)} of the ${plural(checked, 'domain')} checked ${sight.card === 1 ? 'serves' : 'serve'} an Agent Card, or ${formatShare(sight.card, checked)}.${lost}`;
  const all = recordsIn(figures, 'estimated-adoption').at(-1);
  const found = `The sample itself, before weighting, has ${plural(sight.card, 'card')} among ${plural(checked, 'domain')}.${lost}`;
  if (!all || all.estimated_cards === null)
    return `There is no estimate of how many domains serve an Agent Card, since a part of the list had none checked. ${found}`;
  return `An estimated ${count(all.estimated_cards)} of ${count(all.in_the_list)} domains serve an Agent Card, or ${share(all.estimated_percent)} (95% interval: ${count(all.lower_bound)} to ${count(all.upper_bound)}). ${found}`;
}

function visibilityFinding({ crawl, figures, sight }: Evidence): string | false {
  const seen = sight.card + sight.noCard;
  if (!crawl.list.sample)
    return (
      crawl.checked > 0 &&
      `${formatCount(sight.couldNotSee)} (${formatShare(sight.couldNotSee, crawl.checked)}) ${sight.couldNotSee === 1 ? 'was' : 'were'} blocked or unreachable, and ${formatCount(sight.noSite)} had no DNS address.${seen > 0 ? ` Of the ${formatCount(seen)} that gave a clear answer, ${formatShare(sight.card, seen)} have a card.` : ''}`
    );
  const unseen = recordsIn(figures, 'estimated-sight')[2];
  return (
    typeof unseen?.percent === 'number' &&
    `An estimated ${share(unseen.percent)} of the list was blocked or unreachable (95% interval: ${share(unseen.lower_percent)} to ${share(unseen.upper_percent)}).`
  );
}

function challengeFinding({ crawl: { challenged, list }, cdns, sight }: Evidence): string | false {
  if (!challenged) return false;
  const [most] = (cdns ?? []).toSorted((a, b) => b.challenged - a.challenged);
  const source = most?.challenged
    ? ` Sites behind ${most.label} account for ${count(most.challenged)} of the challenges.`
    : '';
  return `Of the ${plural(sight.couldNotSee, 'blocked or unreachable domain')}${list.sample ? ' in the sample' : ''}, ${formatCount(challenged)} (${formatShare(challenged, sight.couldNotSee)}) answered with a bot challenge.${source}`;
}

function usability({ crawl, figures, funnel, unknown }: Evidence): string | false {
  const { served, valid, publicEndpoint, distinct } = funnel;
  const [largest] = recordsIn(figures, 'groups');
  const size = Number(largest?.cards) / Number(largest?.groups);
  return (
    served > 0 &&
    [
      `Of the ${plural(served, 'card')}${crawl.list.sample ? ' in the sample' : ''}, ${plural(valid, 'is', 'are')} valid, and ${formatCount(publicEndpoint)} of those ${publicEndpoint === 1 ? 'declares' : 'declare'} a public endpoint.`,
      `After merging duplicates (the same template, endpoint or platform), ${plural(distinct, 'is', 'are')} distinct.`,
      size > 1 && `The largest group has ${plural(size, 'card')}.`,
      unknown > 0 &&
        `${plural(unknown, 'card was', 'cards were')} removed on request before being analysed, so validity and duplicates are unknown there.`,
    ]
      .filter(Boolean)
      .join(' ')
  );
}

/** The sentences that an edition opens with. */
export function findingsOf(evidence: Evidence): string[] {
  return [
    adoption(evidence),
    visibilityFinding(evidence),
    challengeFinding(evidence),
    usability(evidence),
  ].filter((finding) => finding !== false);
}

/** `whyGone` is the published table's, in known words. */
export function describeChange(
  change: Comparison,
  earlier: CrawlSummary,
  whyGone: Comparison['whyGone'],
): string {
  const { counts } = change;
  return [
    `Since the crawl of ${earlier.startedAt.slice(0, 10)}, ${plural(counts.new, 'card is', 'cards are')} new, ${describeGone(change)} and ${formatCount(counts.changed)} changed.`,
    !change.goneAs && describeWhyGone({ counts, whyGone }),
    describeSharedAdoption(change),
  ]
    .filter(Boolean)
    .join(' ');
}
