import { formatCount, formatPoints, formatShare } from './format';
import type { Outcome } from './outcomes';
import type { Adoption, CardChange, Comparison } from './reports';

const CHANGE_LABELS = ['new', 'gone', 'changed', 'not asked'] as const;

export type ChangeLabel = (typeof CHANGE_LABELS)[number];

export const SHARES_NOTE =
  'The crawls differ in size, so these are shares of each list, and the change is in percentage points, taken before rounding. A sample is weighted to its whole list.';

/** A card on a domain that the other crawl never asked may have been there all along. */
export function changeLabel({ kind, absence }: CardChange): ChangeLabel {
  return absence === null || absence === 'listed, no card recorded' ? kind : 'not asked';
}

export function summariseChanges({ changes, unchanged }: Comparison): string {
  const [added, gone, changed, notAsked = 0] = CHANGE_LABELS.map(
    (label) => changes.filter((change) => changeLabel(change) === label).length,
  );
  return `Cards: ${added} new, ${gone} gone, ${changed} changed, ${unchanged} unchanged${notAsked > 0 ? `, and ${notAsked} that only one crawl asked for` : ''}`;
}

/** For each outcome: the earlier crawl, the later one, and the change. */
export function totalsSideBySide({
  totals,
  isSameSize,
}: Comparison): { outcome: Outcome; cells: string[] }[] {
  return totals.map(({ outcome, a, b, shareA, shareB }) => ({
    outcome,
    cells: isSameSize
      ? [formatCount(a), formatCount(b), formatChange(b - a, formatCount)]
      : [
          formatShare(shareA, 1),
          formatShare(shareB, 1),
          formatChange(pointsBetween(shareA, shareB), formatPoints),
        ],
  }));
}

/** What sets a crawl's share apart from that of a whole list. */
export function adoptionNote({ isEstimate, top }: Adoption): string {
  return [top !== null && `top ${formatCount(top)}`, isEstimate && 'estimate'].filter(Boolean).join(', ');
}

/** Weighting leaves noise in the last bits, which is no change. */
function pointsBetween(shareA: number, shareB: number): number {
  return Number((100 * (shareB - shareA)).toFixed(9));
}

function formatChange(change: number, format: (size: number) => string): string {
  const size = format(Math.abs(change));
  return Number(size) === 0 ? '–' : `${change > 0 ? '+' : '−'}${size}`;
}
