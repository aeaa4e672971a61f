import { sum } from '../../shared/basics/collections';
import { formatCount, plural } from '../../shared/basics/format';
import { MAX_CLAIMED, SLOTS } from '../../shared/census/method';
import { RANGES, type Range } from '../../shared/census/ranges';
import { cardCount, type CrawlSummary, type Total } from '../../shared/crawls/crawls';
import type { PreparedList } from '../../shared/crawls/lists';
import { loadOf } from '../../shared/crawls/provenance';
import { roughFigures, type Forecast } from '../../shared/reports/study';
import type { Identity } from '../../shared/settings/settings';
import { ADDRESS_PACING, conductFacts } from './ethics';

/** docs/performance.md gives the sources. The bytes are assumed. */
const MEASURED_WEB = { requestsADomain: 3.1, slotSecondsARequest: 0.19, bytesARequest: 12_000 };
/** 16 cards were found in the top 10,000, and 274 in the million. */
const CARD_RATES = { top: 16 / 10_000, rest: 258 / 990_000 };
/** A crawl ends when its last timeouts have. */
const TAIL_SECONDS = 10;
/** A shorter sample is mostly its start and its end, and one with fewer cards says less than the published rates. */
const TELLING = { seconds: 30, cards: 5 };

/** A sample counts its requests only in all, so they are shared among its ranges by what each outcome usually takes. */
function usualRequests({ outcome, detail, count }: Total): number {
  if (outcome === 'opted-out' || outcome === 'invalid-domain') return 0;
  if (outcome === 'timeout' || outcome === 'network-error')
    return /response|body|reset|protocol|530/.test(detail ?? '') ? count : 0;
  return count * (outcome === 'robots-disallowed' ? 1 : outcome === 'card-v1' ? 2 : 3);
}

type Estimate = Omit<Forecast, 'ethics' | 'seconds' | 'isSetByOneNetwork'> & {
  slotSecondsARequest: number;
  providerSeconds: number;
};

function fromSample({ reading }: PreparedList, sample: CrawlSummary, published: Estimate): Estimate | null {
  const load = loadOf(sample);
  const checkedIn = (range: Range): number =>
    sample.ranges.find((each) => each.range === range)?.checked ?? 0;
  if (!load?.requests || reading.ranges.some(({ range }) => checkedIn(range) === 0)) return null;
  const weighted = (countIn: (range: Range) => number): number =>
    sum(reading.ranges, ({ range, listed }) => (countIn(range) * listed) / checkedIn(range));
  const growth =
    weighted((range) => sum(sample.totals, (total) => (total.range === range ? usualRequests(total) : 0))) /
    (sum(sample.totals, usualRequests) || 1);
  const busySeconds = sum(
    sample.runs,
    ({ startedAt, endedAt }) =>
      (Date.parse(endedAt ?? startedAt) - Date.parse(startedAt)) / 1_000 - TAIL_SECONDS,
  );
  const isTimed = busySeconds > TELLING.seconds && sample.interruptions.length === 0;
  return {
    requests: growth * load.requests,
    bytes: growth * load.bytes,
    expectedCards:
      cardCount(sample.totals) >= TELLING.cards
        ? weighted((range) => cardCount(sample.totals, range))
        : published.expectedCards,
    basisCrawlId: sample.id,
    slotSecondsARequest: isTimed ? (SLOTS * busySeconds) / load.requests : published.slotSecondsARequest,
    providerSeconds: growth * sum(sample.runs, ({ conditions }) => conditions?.providerSeconds ?? 0),
  };
}

/** `crawls` are newest first. */
export function forecastOf(
  list: PreparedList,
  crawls: readonly CrawlSummary[],
  identity: Identity | null,
  originIntervalMs: number,
): Forecast {
  const { provenance, reading } = list;
  const domains = sum(reading.ranges, ({ listed }) => listed) - reading.invalid;
  const published: Estimate = {
    requests: domains * MEASURED_WEB.requestsADomain,
    bytes: domains * MEASURED_WEB.requestsADomain * MEASURED_WEB.bytesARequest,
    expectedCards: sum(
      reading.ranges,
      ({ range, listed }) =>
        listed * (reading.ranked && RANGES.indexOf(range) < 2 ? CARD_RATES.top : CARD_RATES.rest),
    ),
    basisCrawlId: null,
    slotSecondsARequest: MEASURED_WEB.slotSecondsARequest,
    providerSeconds: 0,
  };
  const sample = crawls.find(
    ({ state, origin, list: other }) =>
      state === 'finished' &&
      !origin &&
      other.sample &&
      (other.sha256 === provenance.sha256 || other.populationSha256 === provenance.populationSha256),
  );
  const { slotSecondsARequest, providerSeconds, ...estimate } =
    (sample && fromSample(list, sample, published)) ?? published;
  const pacing = (2 * originIntervalMs) / 1_000;
  // A long interval fills the limit on claimed domains before it fills the slots.
  const spreadSeconds = Math.max(
    (estimate.requests * slotSecondsARequest) / SLOTS,
    (domains * pacing) / MAX_CLAIMED,
  );
  const figures = {
    seconds: Math.round(Math.max(spreadSeconds, providerSeconds) + pacing + TAIL_SECONDS),
    requests: Math.round(estimate.requests),
    bytes: Math.round(estimate.bytes),
  };
  const { time, requests, bytes } = roughFigures(figures);
  return {
    ...figures,
    expectedCards: provenance.sample ? estimate.expectedCards : null,
    basisCrawlId: estimate.basisCrawlId,
    isSetByOneNetwork: providerSeconds > spreadSeconds + TAIL_SECONDS,
    ethics: Object.entries({
      Load: `About ${requests} requests to ${plural(domains, 'domain')}, and about ${bytes} received, in about ${time}. A site gets one request for robots.txt and at most two for its card, each with up to three redirects within the site. ${ADDRESS_PACING}`,
      ...conductFacts(identity, `${formatCount(originIntervalMs)} ms`),
    }),
  };
}
