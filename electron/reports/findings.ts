import { formatCount, formatRate, formatShare, plural } from '../../shared/basics/format';
import type { Stage } from '../../shared/cards/analysis';
import type { Visibility } from '../../shared/census/visibility';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Comparison, Fate } from '../../shared/reports/comparison';
import {
  describeGone,
  describeOddCards,
  describeSharedAdoption,
  describeWhyGone,
} from '../../shared/reports/comparison';
import type { Figure, LabelledCdn, SqlValue } from '../../shared/reports/reports';
import { recordsOf } from './figure-view';

interface Evidence {
  crawl: CrawlSummary;
  figures: readonly Figure[];
  sight: Record<Visibility, number>;
  funnel: Record<Stage, number>;
  cdns: LabelledCdn[] | null;
  /** Cards that were removed before their stage was kept. */
  unknown: number;
  earlier: CrawlSummary | null;
  change: Comparison | null;
}

export const recordsIn = (figures: readonly Figure[], wanted: string): Record<string, SqlValue>[] =>
  figures.filter(({ id }) => id === wanted).flatMap(recordsOf);
const count = (value?: SqlValue): string => formatCount(Number(value));
const share = (value?: SqlValue): string => formatShare(Number(value), 100);

/** Those that do not apply are false. */
type Sentences = (string | false | null)[];

function adoption({ crawl, figures, sight, funnel }: Evidence): Sentences {
  const { checked, list } = crawl;
  if (checked === 0) return ['No domain was checked.'];
  if (!list.sample)
    return [
      `${formatCount(sight.card)} of the ${plural(checked, 'domain')} checked ${sight.card === 1 ? 'serves' : 'serve'} an Agent Card, or ${formatRate(sight.card, checked)}.`,
      sight.card > 0 &&
        `${formatCount(funnel.distinct)} of those cards ${funnel.distinct === 1 ? 'is' : 'are'} valid, public and distinct.`,
    ];
  const all = recordsIn(figures, 'estimated-adoption').at(-1);
  return [
    !all || all.estimated_cards === null
      ? 'There is no estimate of how many domains serve an Agent Card, since a part of the list had none checked.'
      : `An estimated ${count(all.estimated_cards)} (95% interval: ${count(all.lower_bound)} to ${count(all.upper_bound)}) of ${count(all.in_the_list)} domains serve an Agent Card, or ${formatRate(Number(all.estimated_percent), 100)}.`,
    `The sample itself, before weighting, has ${plural(sight.card, 'card')} among ${plural(checked, 'domain')}.`,
  ];
}

/** A provider that refuses a crawl has its own share of cards, so nothing narrower can be claimed. */
function unprocessedFinding({ crawl: { unprocessed, checked, list }, sight }: Evidence): Sentences {
  if (unprocessed === 0 || checked === 0) return [];
  return [
    `Another ${plural(unprocessed, 'domain was', 'domains were')} not checked.`,
    !list.sample &&
      `They are not a random part of the list, so its true count is from ${formatCount(sight.card)} to ${formatCount(sight.card + unprocessed)} cards. At the rate of the others, it would be about ${formatCount(sight.card * (1 + unprocessed / checked))}.`,
  ];
}

function offSiteFinding({ crawl: { redirectedOffSite, list } }: Evidence): Sentences {
  if (!redirectedOffSite) return [];
  return [
    `On ${plural(redirectedOffSite, 'domain')} without a card${list.sample ? ' in the sample' : ''}, a card path redirects to another host. That is not followed, so a card there is not counted.`,
  ];
}

function visibilityFinding({ crawl, figures, sight }: Evidence): Sentences {
  const seen = sight.card + sight.noCard;
  if (!crawl.list.sample)
    return [
      crawl.checked > 0 &&
        `${plural(sight.couldNotSee, 'domain')} (${formatShare(sight.couldNotSee, crawl.checked)}) ${sight.couldNotSee === 1 ? 'was' : 'were'} blocked or unreachable, and ${formatCount(sight.noSite)} had no DNS address.`,
      seen > 0 &&
        `Of the ${formatCount(seen)} that gave a clear answer, ${formatRate(sight.card, seen)} have a card.`,
    ];
  const unseen = recordsIn(figures, 'estimated-sight')[2];
  return [
    typeof unseen?.percent === 'number' &&
      `An estimated ${share(unseen.percent)} of the list was blocked or unreachable (95% interval: ${share(unseen.lower_percent)} to ${share(unseen.upper_percent)}).`,
  ];
}

function challengeFinding({ crawl: { challenged, list }, cdns, sight }: Evidence): Sentences {
  if (!challenged) return [];
  const [most] = (cdns ?? []).toSorted((a, b) => b.challenged - a.challenged);
  return [
    `Of the ${plural(sight.couldNotSee, 'blocked or unreachable domain')}${list.sample ? ' in the sample' : ''}, ${formatCount(challenged)} (${formatShare(challenged, sight.couldNotSee)}) answered with a bot challenge.`,
    most !== undefined &&
      most.challenged > 0 &&
      `Sites behind ${most.label} account for ${count(most.challenged)} of the challenges.`,
  ];
}

function usability({ crawl, figures, funnel, unknown }: Evidence): Sentences {
  const { served, valid, publicEndpoint, distinct } = funnel;
  if (served === 0) return [];
  const [largest] = recordsIn(figures, 'groups');
  const size = Number(largest?.cards) / Number(largest?.groups);
  return [
    `Of the ${plural(served, 'card')}${crawl.list.sample ? ' in the sample' : ''}, ${plural(valid, 'is', 'are')} valid, and ${formatCount(publicEndpoint)} of those ${publicEndpoint === 1 ? 'declares' : 'declare'} a public endpoint.`,
    `After merging duplicates (the same template, endpoint or platform), ${plural(distinct, 'is', 'are')} distinct.`,
    size > 1 &&
      `Among all the cards, valid or not, the largest group of duplicates has ${formatCount(size)}.`,
    unknown > 0 &&
      `${plural(unknown, 'card was', 'cards were')} removed on request before being analysed, so validity and duplicates are unknown there.`,
  ];
}

/** The paragraphs that an edition opens with. */
export function findingsOf(evidence: Evidence): string[] {
  return [
    adoption,
    changeFinding,
    unprocessedFinding,
    usability,
    visibilityFinding,
    challengeFinding,
    offSiteFinding,
  ]
    .map((finding) => finding(evidence).filter(Boolean).join(' '))
    .filter(Boolean);
}

function changeFinding({ change, earlier, figures }: Evidence): Sentences {
  if (!change || !earlier) return [];
  const { counts, cannotTell } = change;
  // The published table has the causes in known words.
  const causes = recordsIn(figures, 'change-why-gone').map(({ cards, ...fate }) => ({
    ...fate,
    count: cards,
  }));
  const isKnown = cannotTell === 0 || counts.new + counts.gone > 0;
  const newAndGone = isKnown
    ? `${plural(counts.new, 'card is', 'cards are')} new, ${describeGone(change)} and ${formatCount(counts.changed)}`
    : plural(counts.changed, 'card');
  return [
    `Since the crawl of ${earlier.startedAt.slice(0, 10)}, ${newAndGone} changed.`,
    cannotTell > 0 &&
      `It cannot be told whether ${plural(cannotTell, 'card')} that only one crawl has ${cannotTell === 1 ? 'is' : 'are'} new or gone.`,
    ...describeOddCards(change),
    !change.goneAs && describeWhyGone({ counts, whyGone: change.whyGone && (causes as Fate[]) }),
    describeSharedAdoption(change),
  ];
}
