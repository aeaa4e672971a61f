import {
  formatBytes,
  formatCount,
  formatDate,
  formatDuration,
  formatShare,
  plural,
  type TextColumn,
} from '../basics/format';
import { describeShare, type Share } from './comparison';

export interface Forecast {
  seconds: number;
  requests: number;
  bytes: number;
  /** For a sample. Otherwise null. */
  expectedCards: number | null;
  /** The sample that it is based on. Null if it rests on published figures. */
  basisCrawlId: number | null;
  /** Whether one provider's limit, and not the 60 request slots, would set the time. */
  isSetByOneNetwork: boolean;
  /** The planned "Load and ethics" text. */
  ethics: [term: string, text: string][];
}

/** To two digits, since a forecast knows no more. */
export function roughFigures({
  seconds,
  requests,
  bytes,
}: Pick<Forecast, 'seconds' | 'requests' | 'bytes'>): Record<'time' | 'requests' | 'bytes', string> {
  const rough = (value: number): number => Number(value.toPrecision(2));
  return {
    time: formatDuration(seconds < 120 ? seconds : 60 * rough(Math.round(seconds / 60))).replace(
      / 0 (s|min)$/,
      '',
    ),
    requests: formatCount(rough(requests)),
    bytes: formatBytes(rough(bytes)),
  };
}

export function describeForecast({ basisCrawlId, isSetByOneNetwork, expectedCards }: Forecast): string[] {
  return [
    basisCrawlId === null
      ? 'The forecast rests on published measurements of the Tranco million, and on assumed latencies and sizes. A sample of this list would improve it.'
      : `The forecast rests on crawl ${basisCrawlId}, a sample of this list.`,
    isSetByOneNetwork &&
      'One network hosts so many of the sites that its limit would set the length of the crawl.',
    expectedCards !== null &&
      `A sample is a rehearsal: it tests your set-up and measures the load. ${expectedCards < 1 ? 'It will probably find no card' : `Expect about ${plural(Math.round(expectedCards), 'card')}`}${expectedCards < 30 ? ', which is too few to measure adoption' : ''}.`,
  ].filter((sentence) => sentence !== false);
}

export interface TrendPoint {
  crawlId: number;
  startedAt: string;
  checked: number;
  cards: number;
  distinct: number;
  couldNotSee: number;
  /** Both are weighted for a sample, and then have their intervals. */
  adoption: Share;
  blocked: Share;
  /** The domains that all the chosen crawls checked. Nothing says which were blocked. It is exact unless a crawl cannot tell of some. */
  panel: { checked: number; cards: number; distinct: number; isExact: boolean };
}

export interface Trend {
  points: TrendPoint[];
  files: Record<'trend.csv' | 'trend.svg', string>;
}

const describeBlocked = (blocked: Share): string =>
  blocked.interval || blocked.share === null ? describeShare(blocked) : formatShare(blocked.share, 1);

export const TREND_COLUMNS: TextColumn<TrendPoint>[] = [
  { heading: 'Crawl', cell: ({ crawlId }) => String(crawlId) },
  { heading: 'Started', cell: ({ startedAt }) => formatDate(startedAt) },
  { heading: 'Checked', numeric: true, cell: ({ checked }) => formatCount(checked) },
  { heading: 'Cards', numeric: true, cell: ({ cards }) => formatCount(cards) },
  { heading: 'Distinct', numeric: true, cell: ({ distinct }) => formatCount(distinct) },
  { heading: 'Adoption', numeric: true, cell: ({ adoption }) => describeShare(adoption) },
  { heading: 'Blocked', numeric: true, cell: ({ blocked }) => describeBlocked(blocked) },
  { heading: 'Panel cards', numeric: true, cell: ({ panel }) => formatCount(panel.cards) },
  { heading: 'Panel distinct', numeric: true, cell: ({ panel }) => formatCount(panel.distinct) },
];

export function describeTrend([first]: readonly TrendPoint[]): string {
  return [
    `The panel is the ${plural(first?.panel.checked ?? 0, 'domain')} that all these crawls checked, so a change of list does not move it.`,
    !first?.panel.isExact &&
      'It leaves out removed cards, and may include domains that a crawl did not check.',
    first?.adoption.interval &&
      'These are samples: the shares are weighted estimates with 95% intervals, and the counts are unweighted.',
  ]
    .filter(Boolean)
    .join(' ');
}

export const RELATIONS = {
  'only-theirs': 'Only theirs',
  'only-ours': 'Only ours',
  'not-asked': 'Not checked by us',
  both: 'In both',
};

export interface Reconciled {
  domain: string;
  relation: keyof typeof RELATIONS;
  /** For `not-asked`, why. For `only-theirs`, the code of a probe's verdict, if there was a probe. */
  reason: string | null;
  /** That verdict. */
  explanation?: string;
}

export function summariseReconciled(rows: readonly Reconciled[]): string {
  const counts = Object.entries(RELATIONS).map(
    ([relation, label]) =>
      `${label}: ${formatCount(rows.filter((row) => row.relation === relation).length)}.`,
  );
  return counts.join(' ');
}
