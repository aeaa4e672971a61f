import { OUTCOME_COLOURS } from './outcome-colours';
import { OUTCOMES, OUTCOME_TEXT } from './outcomes';
import type { SqlResult, SqlValue } from './reports';

/** Lengths are percentages of the chart's width. */
export interface FigureBar {
  length: number;
  interval: [low: number, high: number] | null;
  colour: string;
}

const outcomeIn = (value: SqlValue | undefined): (typeof OUTCOMES)[number] | undefined =>
  OUTCOMES.find((outcome) => outcome === value);

const LABELS: Record<string, string> = { percent: '%', rank_range: 'Ranks' };

export function columnLabel(column: string): string {
  const words = column
    .split('_')
    .map((word) => LABELS[word] ?? word)
    .join(' ');
  return LABELS[column] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** Exactly the query's values, with thousands marked. A column's numbers have as many decimals as its longest. */
export function cellsOf({ columns, rows }: SqlResult): string[][] {
  const decimalsIn = (value?: SqlValue): number =>
    typeof value === 'number' ? (String(value).split('.')[1]?.length ?? 0) : 0;
  const decimals = columns.map((_, column) => Math.max(...rows.map((row) => decimalsIn(row[column]))));
  return rows.map((row) =>
    row.map((value, column) => {
      if (typeof value === 'number')
        return value.toLocaleString('en-US', { minimumFractionDigits: decimals[column] });
      const outcome = columns[column] === 'outcome' && outcomeIn(value);
      return outcome ? OUTCOME_TEXT[outcome].label : (value ?? '–');
    }),
  );
}

/** A bar for each row, drawn from the last column. The page and the console draw the same. A single row gets none. */
export function barsOf({ columns, rows }: SqlResult): FigureBar[] | null {
  if (rows.every((row) => row.every((value) => typeof value === 'number'))) return null;
  const cell = (row: SqlValue[], name: string): number => Number(row[columns.indexOf(name)]);
  const bars = rows.map((row) => {
    const bounds = ['lower_bound', 'upper_bound'].map(
      (name) => (100 * cell(row, name)) / cell(row, 'in_the_list'),
    ) as [number, number];
    const outcome = outcomeIn(row[0]);
    return {
      value: Number(row.at(-1)),
      bounds: Number.isNaN(bounds[0]) ? null : bounds,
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
