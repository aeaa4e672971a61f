import { sum } from '../../shared/collections';
import { cardCount, countOf, type CrawlSummary } from '../../shared/crawls';
import { OUTCOMES, isCard, type Outcome } from '../../shared/outcomes';
import type { Adoption, Comparison } from '../../shared/reports';
import type { CardStore } from '../store/card-store';
import { cardChanges } from './card-changes';
import { estimateTotal } from './estimates';

const SETTINGS: Record<string, (crawl: CrawlSummary) => unknown> = {
  'product tokens, which robots.txt can treat differently': ({ identity }) => identity.token.toLowerCase(),
  'how many top ranks they took': ({ list }) => list.top,
  samples: ({ list }) => list.sample,
  'pacing between requests': ({ runs }) => [...new Set(runs.map(({ network }) => network.originIntervalMs))],
  'resolvers, ports, allowed networks or certificate authorities': ({ runs }) => [
    ...new Set(
      runs.map(({ network }) =>
        [
          network.dnsServer?.replace(/(?<=\.\d+):\d+$/, ''),
          network.httpsPort === 443,
          network.allowNets,
          network.caFile === null,
        ].join(),
      ),
    ),
  ],
  'releases of Canvass': ({ runs }) => [...new Set(runs.map(({ canvassVersion }) => canvassVersion))],
};

function warningsFor(a: CrawlSummary, b: CrawlSummary): string[] {
  const differing = Object.entries(SETTINGS).filter(
    ([, of]) => JSON.stringify(of(a)) !== JSON.stringify(of(b)),
  );
  // The same rows can come in two files, and one file can be cut at two ranks.
  const isSameList = a.list.sha256 === b.list.sha256 || a.list.populationSha256 === b.list.populationSha256;
  return [
    ...(isSameList ? [] : ['The crawls used different lists. Some differences may come from that alone.']),
    ...differing.map(
      ([what]) => `The crawls used different settings: ${what}. Some differences may come from that alone.`,
    ),
    ...[a, b]
      .filter(({ state }) => state !== 'finished')
      .map(({ id }) => `Crawl ${id} has not finished, so its totals are partial and its cards may yet come.`),
    ...[a, b]
      .filter(({ unprocessed }) => unprocessed > 0)
      .map(
        ({ id, unprocessed }) =>
          `Crawl ${id} left ${unprocessed} domains unprocessed, and a card may be among them.`,
      ),
  ];
}

/** Of the whole list: a sample's ranges are weighted by their sizes. */
function shareOf({ totals, ranges, checked, list }: CrawlSummary, outcomes: readonly Outcome[]): number {
  const chosen = totals.filter(({ outcome }) => outcomes.includes(outcome));
  if (!list.sample) return countOf(chosen, {}) / (checked || 1);
  const strata = ranges.map((each) => ({ ...each, hits: countOf(chosen, { range: each.range }) }));
  return estimateTotal(strata).estimate / sum(ranges, ({ population }) => population);
}

function adoptionOf(crawl: CrawlSummary): Adoption {
  const { id, startedAt, totals, checked, list } = crawl;
  return {
    crawlId: id,
    startedAt,
    cards: cardCount(totals),
    checked,
    share: shareOf(crawl, OUTCOMES.filter(isCard)),
    isEstimate: list.sample !== null,
    top: list.top,
  };
}

export async function compareCrawls(
  a: CrawlSummary,
  b: CrawlSummary,
  all: readonly CrawlSummary[],
  store: CardStore,
  listFolder: string,
): Promise<Comparison> {
  return {
    a: a.id,
    b: b.id,
    warnings: warningsFor(a, b),
    adoption: all
      .filter(({ state }) => state === 'finished')
      .map(adoptionOf)
      .reverse(),
    totals: OUTCOMES.map((outcome) => ({
      outcome,
      a: countOf(a.totals, { outcome }),
      b: countOf(b.totals, { outcome }),
      shareA: shareOf(a, [outcome]),
      shareB: shareOf(b, [outcome]),
    })),
    isSameSize: a.listed === b.listed,
    ...(await cardChanges(a, b, store, listFolder)),
  };
}
