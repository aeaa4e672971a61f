// The labels by which a crawl's totals are broken down.
import { getOrInsert, sum } from '../../shared/basics/collections';
import { badInput } from '../../shared/basics/errors';
import { formatCount, quote } from '../../shared/basics/format';
import { SMALLEST_LABEL, type ColumnLabels } from '../../shared/crawls/breakdown';

const OTHER = 'other';
const MOST_LABELS = 2_000;
const LONGEST_LABEL = 60;

const tidied = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, LONGEST_LABEL);

/** One column's label for each name of a list. Spellings that differ only in letter case or spacing are one label. */
export class LabelColumn {
  readonly heading: string;
  private readonly known = new Map<string, { id: number; label: string }>([[OTHER, { id: 0, label: OTHER }]]);
  private readonly ids: Uint32Array;

  constructor(heading: string, mostNames: number) {
    this.heading = tidied(heading);
    this.ids = new Uint32Array(mostNames);
  }

  set(index: number, cell: string): void {
    const label = tidied(cell) || '(blank)';
    if (label.includes('\uFFFD'))
      throw badInput(`The label ${quote(label)} is not UTF-8 text. Save the list as "CSV UTF-8".`);
    this.ids[index] = getOrInsert(this.known, label.toLowerCase(), () => ({ id: this.known.size, label })).id;
  }

  /** For the names that will be checked, in their order. `numbers` has each one's place among the labels. */
  settle(order: Uint32Array): ColumnLabels & { numbers: Uint16Array } {
    const counts = new Uint32Array(this.known.size);
    for (const id of order.map((index) => this.ids[index] ?? 0)) counts[id] = (counts[id] ?? 0) + 1;
    const kept = [...this.known.values()]
      .map((each) => ({ ...each, listed: counts[each.id] ?? 0 }))
      .filter(({ id, listed }) => id > 0 && listed >= SMALLEST_LABEL)
      .sort((one, other) => other.listed - one.listed);
    const rest = (): number => order.length - sum(kept, ({ listed }) => listed);
    if (rest() > 0 && rest() < SMALLEST_LABEL) kept.pop();
    if (kept.length > MOST_LABELS)
      throw badInput(
        `The column ${quote(this.heading)} has over ${formatCount(MOST_LABELS)} labels. Group them first.`,
      );
    const numberOf = new Map(kept.map(({ id }, number) => [id, number]));
    return {
      column: this.heading,
      labels: [
        ...kept.map(({ label, listed }) => ({ label, listed })),
        ...(rest() > 0 ? [{ label: OTHER, listed: rest() }] : []),
      ],
      numbers: Uint16Array.from(order, (index) => numberOf.get(this.ids[index] as number) ?? kept.length),
    };
  }
}
