import { OUTCOME_COLOURS } from './outcome-colours';
import { OUTCOMES, OUTCOME_TEXT } from './outcomes';
import { formatCell, type SqlResult, type SqlValue } from './reports';

/** Lengths are percentages of the chart's width. */
export interface FigureBar {
  length: number;
  interval: [low: number, high: number] | null;
  colour: string;
}

const outcomeIn = (value: SqlValue | undefined): (typeof OUTCOMES)[number] | undefined =>
  OUTCOMES.find((outcome) => outcome === value);

export function cellText(column: string | undefined, value: SqlValue): string {
  const outcome = column === 'outcome' && outcomeIn(value);
  return outcome ? OUTCOME_TEXT[outcome].label : formatCell(value);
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
