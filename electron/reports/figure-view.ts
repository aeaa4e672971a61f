import { formatBytes, formatCount, formatShare, formatSignedPoints } from '../../shared/basics/format';
import { OUTCOMES, OUTCOME_COLOURS, OUTCOME_TEXT } from '../../shared/census/outcomes';
import type { Figure, SqlResult, SqlValue } from '../../shared/reports/reports';
import { html, type Html } from '../base/html';

/** Lengths are percentages of the chart's width. */
interface FigureBar {
  length: number;
  interval: [low: number, high: number] | null;
  colour: string;
}

const outcomeIn = (value: SqlValue | undefined): (typeof OUTCOMES)[number] | undefined =>
  OUTCOMES.find((outcome) => outcome === value);

const RARE_PERCENT = 1;

const LABELS: Record<string, string> = {
  percent: 'Share',
  estimated_percent: 'Estimated share',
  unweighted_percent: 'Unweighted share',
  sight: 'Visibility',
  listed: 'Selected',
  rank_range: 'Ranks',
  lower_percent: 'Lower limit',
  upper_percent: 'Upper limit',
  change_points: 'Change, in points',
  lower_points: 'Lower limit',
  upper_points: 'Upper limit',
  percent_of_blocked: 'Share of all blocked',
  cdn: 'CDN',
  bytes_received: 'Data received',
  dns_checks: 'DNS checks',
  opt_out_entries: 'Opt-out entries',
};

export function columnLabel(column: string): string {
  const words = column
    .split('_')
    .map((word) => LABELS[word] ?? word)
    .join(' ');
  return LABELS[column] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** The query's values, with thousands marked and each percentage to the digits that it deserves. */
export function cellsOf({ columns, rows }: SqlResult): string[][] {
  const isPercent = (name = ''): boolean => name.includes('percent');
  // A table has one unit, so its rates are per million only if all of them are small.
  const rates = rows.flatMap((row) => row.filter((_, column) => isPercent(columns[column])).map(Number));
  const isRare = rates.some(Boolean) && rates.every((rate) => rate < RARE_PERCENT);
  const shareOf = (percent: number): string =>
    isRare ? `${formatCount(1e4 * percent)} per million` : formatShare(percent, 100);
  return rows.map((row) =>
    row.map((value, column) => {
      if (typeof value === 'number' && columns[column]?.endsWith('_points')) return formatSignedPoints(value);
      if (typeof value === 'number' && columns[column] === 'bytes_received') return formatBytes(value);
      if (typeof value === 'number') return isPercent(columns[column]) ? shareOf(value) : formatCount(value);
      const outcome = columns[column] === 'outcome' && outcomeIn(value);
      return outcome ? OUTCOME_TEXT[outcome].label : (value ?? '–');
    }),
  );
}

/** A figure's rows, each as its values by their columns' names. */
export function recordsOf({ columns, rows }: SqlResult): Record<string, SqlValue>[] {
  return rows.map((row) => Object.fromEntries(columns.map((name, column) => [name, row[column] ?? null])));
}

/** A bar for each row, from its share or else its last column. The page and the charts draw the same. */
export function barsOf(result: SqlResult): FigureBar[] | null {
  if (result.rows.every((row) => row.every((value) => typeof value !== 'string'))) return null;
  const drawn =
    result.columns.find((name) => /^(estimated_)?percent$/.test(name)) ?? result.columns.at(-1) ?? '';
  const bars = recordsOf(result).map((record) => {
    const value = Number(record[drawn]);
    // A bound that is a count stands to its estimate as its share does.
    const population = Number(record.in_the_list ?? (100 * Number(record.estimated_domains)) / value);
    const bounds = ['lower', 'upper'].map((side) =>
      Number(record[`${side}_percent`] ?? (100 * Number(record[`${side}_bound`] ?? NaN)) / population),
    ) as [number, number];
    const outcome = outcomeIn(record.outcome);
    return {
      value,
      bounds: bounds.every(Number.isFinite) ? bounds : null,
      colour: outcome ? OUTCOME_COLOURS[outcome] : '#5161e4',
    };
  });
  const longest = Math.max(...bars.map(({ value, bounds }) => bounds?.[1] ?? value)) || 1;
  const scaled = (value: number): number => Math.round((1000 * value) / longest) / 10;
  return bars.map(({ value, bounds, colour }) => ({
    length: scaled(value),
    interval: bounds && [scaled(bounds[0]), scaled(bounds[1])],
    colour,
  }));
}

/** The figures that carry an edition's findings. A sample's estimates take the place of its counts. */
export function headlineFigures(figures: readonly Figure[]): Figure[] {
  return ['adoption-intervals', 'funnel', 'sight'].flatMap(
    (wanted) =>
      figures.find(({ id }) => id === `estimated-${wanted}`) ?? figures.find(({ id }) => id === wanted) ?? [],
  );
}

const WIDTH = 740;
const ROW = 30;
const TOP = 34;
const LABELS_END = 160;
const BARS_WIDTH = 290;

function captionOf({ columns }: Figure, cells: string[]): string {
  const cell = (name: string): string | undefined => cells[columns.indexOf(name)];
  if (cell('percent') === '–') return 'no figure';
  if (cell('checked')) return `${cell('cards')} of ${cell('checked')} (${cell('percent')})`;
  if (cell('lower_percent'))
    return `${cell('percent')} (${cell('lower_percent')} to ${cell('upper_percent')})`;
  return `${cells[1]} (${cell('percent')})`;
}

/** Horizontal bars, with whiskers where the figure has intervals. It stands alone as a file, and inside the page. */
export function chartOf(figure: Figure): Html {
  const cells = cellsOf(figure);
  const x = (length: number): number => Math.round(LABELS_END + 10 + (BARS_WIDTH * length) / 100);
  const rows = (barsOf(figure) ?? []).map(({ length, interval, colour }, index) => {
    const row = cells[index] ?? [];
    const y = TOP + ROW * index + ROW / 2;
    const whisker =
      interval &&
      html`<path d="M${x(interval[0])} ${y - 5}v10m0 -5H${x(interval[1])}m0 -5v10" fill="none" stroke="#1a1e27" stroke-width="1.5"/>`;
    return html`<text x="${LABELS_END}" y="${y + 4.5}" text-anchor="end">${row[0]}</text><rect x="${x(0)}" y="${y - 9}" width="${x(length) - x(0)}" height="18" fill="${colour}" fill-opacity="${interval ? 0.6 : 1}"/>${whisker}<text x="${x(interval?.[1] ?? length) + 8}" y="${y + 4.5}">${captionOf(figure, row)}</text>\n`;
  });
  const height = TOP + ROW * rows.length + 4;
  const summary = cells.map((row) => `${row[0]}: ${captionOf(figure, row)}`).join('; ');
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img" aria-label="${figure.title}. ${summary}" font-family="Inter, system-ui, sans-serif" font-size="13" fill="#1a1e27">
<rect width="${WIDTH}" height="${height}" fill="#fff"/><text y="18" font-size="16" font-weight="700">${figure.title}</text>
${rows}<path d="M${x(0)} ${TOP}V${height - 4}" stroke="#8b93a3"/>
</svg>\n`;
}
