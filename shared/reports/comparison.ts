import { sum } from '../basics/collections';
import {
  formatCount,
  formatPoints,
  formatRate,
  formatShare,
  formatSignedPoints,
  lowerFirst,
  plural,
} from '../basics/format';
import { OUTCOME_TEXT, type CardShape, type Classification, type Outcome } from '../census/outcomes';

export interface FieldChange {
  path: string;
  /** As JSON, shortened around the first difference. Null where the field is absent. */
  before: string | null;
  after: string | null;
}

/** All that the data allows one to say of a card that a crawl lacks. The values are documented codes, and never change. */
export const ABSENCE = {
  checked: 'listed, no card recorded',
  left: 'left the list',
  joined: 'joined the list',
  notSampled: 'not in the sample',
  notReached: 'not reached yet',
  unprocessed: 'unprocessed',
  /** Of an imported crawl, which does not say why. */
  notChecked: 'not checked',
  optedOut: 'opted out',
  unknown: 'cannot tell',
} as const;
export type Absence = (typeof ABSENCE)[keyof typeof ABSENCE];

export interface CardChange {
  domain: string;
  kind: 'new' | 'gone' | 'changed' | 'not-asked';
  shape: CardShape;
  /** The stored cards, by the crawls that have one. */
  cards: { crawlId: number; cardId: number }[];
  /** For a card that only one crawl has: which, and why the other has none. */
  onlyIn: number | null;
  absence: Absence | null;
  /** The first two hundred of `fieldCount`, and none once a comparison has listed five million characters. */
  fields: FieldChange[];
  fieldCount: number;
}

/** How many cards changed a field, and the commonest change among them. */
export interface FieldTally {
  field: string;
  cards: number;
  commonest: Omit<FieldChange, 'path'> & { cards: number };
}

export interface Fate extends Classification {
  count: number;
}

/** A sample's is weighted and has its 95% interval. It has neither while one of its ranges has no checked domain. */
export interface Share {
  share: number | null;
  interval: [low: number, high: number] | null;
}

export interface Adoption extends Share {
  crawlId: number;
  startedAt: string;
  cards: number;
  checked: number;
  isEstimate: boolean;
  /** Set if only the best ranks were crawled, where cards may be more common. */
  top: number | null;
  /** What the share is of. */
  scope: string;
}

/** A share is of the crawl's whole list. */
export interface ComparedTotal {
  outcome: Outcome;
  a: number;
  b: number;
  shareA: Share['share'];
  shareB: Share['share'];
  intervalA: Share['interval'];
  intervalB: Share['interval'];
}

/** Adoption on the domains that both crawls checked. */
export interface SharedAdoption {
  domains: number;
  a: Share & { cards: number };
  b: Share & { cards: number };
  /** From a to b, as a share of those domains, with its 95% interval. */
  change: Share;
  /** False if a crawl cannot say of every domain whether it was checked, or holds cards that were removed. */
  isExact: boolean;
}

export interface CardChanges {
  /** Those whose domain one crawl did not check come last. */
  changes: CardChange[];
  counts: { new: number; gone: number; changed: number; unchanged: number; notAsked: number };
  unchanged: number;
  /** Of the new cards, those that a still earlier crawl in this data folder also held. */
  returned: number;
  /** Of the gone cards, those that were removed on request since, and so are not listed. */
  goneAndRemoved: number;
  /** Of the cards that were not compared, the ones whose domain may have been checked after all. */
  cannotTell: number;
  /** It adds up to the gone cards. Null if the later crawl has no totals for exactly those. */
  whyGone: Fate[] | null;
  /** The same cards, by whether the later crawl could see that they are gone. Null also if it did not record challenges. */
  goneAs: Record<'withdrawn' | 'blocked' | 'noSite', number> | null;
  changedFields: FieldTally[];
  shared: SharedAdoption;
}

export interface Comparison extends CardChanges {
  a: number;
  b: number;
  warnings: string[];
  /** Of every finished crawl, oldest first. */
  adoption: Adoption[];
  /** Of the two crawls, each as a whole. */
  whole: { a: Share; b: Share };
  totals: ComparedTotal[];
  details: (ComparedTotal & Classification)[];
  hasSample: boolean;
  /** Whether both crawls set out to check equally many domains. */
  isSameSize: boolean;
  /** Whether plain counts compare: they do for about equally many checked domains, and never for a sample. */
  areCountsComparable: boolean;
}

/** What to say under the totals side by side. */
export function describeTotals({ hasSample, areCountsComparable }: Comparison): string | null {
  if (areCountsComparable) return null;
  const why = hasSample
    ? "A sample's figures are estimates, weighted to its whole list and with 95% intervals"
    : 'The crawls checked very different numbers of domains';
  return `${why}, so the table shows shares. The change is in percentage points, calculated before rounding.`;
}

const MOST_CAUSES = 5;

export const changeLabel = ({ kind }: CardChange): string => (kind === 'not-asked' ? 'not compared' : kind);

export function describeShare({ share, interval }: Share): string {
  if (share === null) return 'no estimate';
  if (!interval) return formatRate(share, 1);
  // An estimate and its bounds have one unit.
  const isRare = interval[1] > 0 && interval[1] < 0.001;
  const shown = (value: number): string => (isRare ? formatCount(1e6 * value) : formatShare(value, 1));
  return `${shown(share)}${isRare ? ' per million' : ''} (${interval.map(shown).join(' to ')})`;
}

/** Only a weighted share has an interval. */
const describeAdoption = (share: Share): string =>
  `${share.interval ? 'an estimated ' : ''}${describeShare(share)}`;

function describeMove(a: Share, b: Share): string {
  const [before, after] = [describeAdoption(a), describeAdoption(b)];
  if (before !== after) return `went from ${before} to ${after}`;
  return a.share === null ? 'has no estimate' : `was ${before} both times`;
}

/** A census's is in cards, since rounded shares seem not to add up. */
function describeChangeOn({ domains, a, change: { share, interval } }: SharedAdoption): string {
  if (share === null || !interval) return '';
  const [unit, signed] = a.interval
    ? ['percentage points before rounding', (value: number) => formatSignedPoints(pointsBetween(0, value))]
    : ['cards', (value: number) => formatChange(Math.round(value * domains), formatCount).replace('–', '0')];
  return ` The change in ${unit} is ${signed(share)} (95% interval: ${interval.map(signed).join(' to ')}).`;
}

const GONE_LABELS = {
  withdrawn: 'withdrawn',
  blocked: 'now blocked or unreachable',
  noSite: 'now without a DNS address',
};

/** A card that can no longer be seen may still be there, so it is told apart from one that was withdrawn. */
export function describeGone({ counts, goneAs }: Comparison): string {
  const parts = Object.entries(goneAs ?? {}).flatMap(([kind, count]) =>
    count > 0 ? `${formatCount(count)} ${GONE_LABELS[kind as keyof typeof GONE_LABELS]}` : [],
  );
  const split = goneAs ? parts.join(', ') : 'withdrawn or no longer visible';
  return `${formatCount(counts.gone)} gone${counts.gone > 0 ? ` (${split})` : ''}`;
}

export function summariseChanges(changes: Comparison): string {
  const { counts, cannotTell } = changes;
  const { notAsked, ...compared } = counts;
  const parts = Object.entries(compared).map(([kind, count]) =>
    kind === 'gone' ? describeGone(changes) : `${formatCount(count)} ${kind}`,
  );
  const doubt = cannotTell > 0 ? ` (for ${formatCount(cannotTell)} of them, Canvass cannot tell)` : '';
  return `Cards: ${parts.join(', ')}${notAsked > 0 ? `, and ${formatCount(notAsked)} on domains that only one crawl checked${doubt}` : ''}`;
}

function describeFate({ outcome, detail, count }: Fate): string {
  if (outcome === 'http-error')
    return `${plural(count, 'site now returns', 'sites now return')} HTTP ${detail}`;
  return `${formatCount(count)} now ${count === 1 ? 'counts' : 'count'} as "${lowerFirst(OUTCOME_TEXT[outcome].label)}"${detail ? ` (${detail})` : ''}`;
}

export function describeWhyGone({ counts, whyGone }: Pick<Comparison, 'counts' | 'whyGone'>): string | null {
  if (counts.gone === 0) return null;
  if (!whyGone)
    return 'Canvass cannot tell why the cards are gone, because the later crawl kept no totals for exactly those domains.';
  const causes = whyGone.slice(0, MOST_CAUSES).map(describeFate);
  const rest = sum(whyGone.slice(MOST_CAUSES), ({ count }) => count);
  return `${plural(counts.gone, 'card is', 'cards are')} gone: ${causes.join('; ')}${rest > 0 ? `; and ${formatCount(rest)} had other outcomes` : ''}.`;
}

export function describeSharedAdoption({ shared }: Comparison): string {
  const { domains, a, b, isExact } = shared;
  if (domains === 0) return 'No domain was checked by both crawls.';
  const doubt = isExact
    ? ''
    : ' That leaves out removed cards, and may include domains that a crawl did not check.';
  const basis = `the ${plural(domains, 'domain')} that both crawls checked`;
  return `${a.interval ? `Weighted from ${basis}` : `On ${basis}`}, adoption ${describeMove(a, b)}.${describeChangeOn(shared)}${doubt}`;
}

export function describeFieldTally({ field, cards, commonest }: FieldTally): string {
  const shown = (json: string | null): string => json?.replace(/^"(.+)"$/, '$1') ?? 'absent';
  const change = `from ${shown(commonest.before)} to ${shown(commonest.after)}`;
  const start = `${plural(cards, 'card')} changed ${field}`;
  if (commonest.cards === cards) return `${start} ${change}.`;
  return commonest.cards > 1 ? `${start}, ${formatCount(commonest.cards)} of them ${change}.` : `${start}.`;
}

/** What the command line and the console say above the cards that differ. */
export function describeChanges(comparison: Comparison): string[] {
  const { whole } = comparison;
  return [
    describeSharedAdoption(comparison),
    `Over all the domains of each crawl, it ${describeMove(whole.a, whole.b)}.`,
    describeWhyGone(comparison) ?? [],
    ...describeOddCards(comparison),
  ].flat();
}

/** What the counts of new and gone cards do not show. */
export function describeOddCards({ returned, goneAndRemoved }: Comparison): string[] {
  return [
    returned > 0 &&
      `Of the new cards, ${plural(returned, 'has', 'have')} returned: a still earlier crawl also found ${returned === 1 ? 'it' : 'them'}.`,
    goneAndRemoved > 0 &&
      `Of the gone cards, ${plural(goneAndRemoved, 'was', 'were')} since removed on request.`,
  ].filter((sentence) => sentence !== false);
}

/** For each outcome, and under it for each of its details: the earlier crawl, the later one, and the change. */
export function totalsSideBySide(
  { totals, details, areCountsComparable }: Comparison,
  withDetails = false,
): { outcome: Outcome; detail: string | null; cells: string[] }[] {
  const cellsOf = ({ a, b, shareA, shareB, intervalA, intervalB }: ComparedTotal): string[] =>
    areCountsComparable
      ? [formatCount(a), formatCount(b), formatChange(b - a, formatCount)]
      : [
          describeShare({ share: shareA, interval: intervalA }),
          describeShare({ share: shareB, interval: intervalB }),
          shareA === null || shareB === null
            ? ''
            : formatChange(Number(pointsBetween(shareA, shareB).toFixed(4)), formatPoints),
        ];
  return totals
    .flatMap((total) => [
      { ...total, detail: null },
      ...details.filter(({ outcome }) => withDetails && outcome === total.outcome),
    ])
    .map((row) => ({ outcome: row.outcome, detail: row.detail, cells: cellsOf(row) }));
}

/** Weighting leaves noise in the last bits, which is no change. */
function pointsBetween(shareA: number, shareB: number): number {
  return Number((100 * (shareB - shareA)).toFixed(9));
}

function formatChange(change: number, format: (size: number) => string): string {
  const size = format(Math.abs(change));
  return Number(size) === 0 ? '–' : `${change > 0 ? '+' : '−'}${size}`;
}
