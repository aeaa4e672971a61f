import { stripVTControlCharacters } from 'node:util';
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import type { Fact } from '../../shared/desk/descriptions';
import { dim, plain } from './terminal';
import type { TextColumn } from '../../shared/reports/comparison-view';

const NUMBER = /^(?:[+−]?[\d,.]+(?:%| ms| s)?|–|)$/;

/** Lines up cells, which must already be safe to print. Columns of numbers are aligned to the right. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const columns = headings.map((heading, index) => ({
    width: rows.reduce(
      (widest, row) => Math.max(widest, stringWidth(row[index] ?? '')),
      stringWidth(heading),
    ),
    isNumeric:
      rows.length > 0 && rows.every((row) => NUMBER.test(stripVTControlCharacters(row[index] ?? ''))),
  }));
  const line = (cells: readonly string[]): string =>
    columns
      .map(({ width, isNumeric }, index) => {
        const cell = cells[index] ?? '';
        const padding = ' '.repeat(width - stringWidth(cell));
        return isNumeric ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd();
  return [...(headings.some(Boolean) ? [dim(line(headings))] : []), ...rows.map(line)].join('\n');
}

/** Labelled lines. One without a value is left out. */
export function fields(
  rows: readonly (readonly [label: string, value: string | null | undefined])[],
): string {
  const shown = rows.filter(([, value]) => value);
  const width = Math.max(...shown.map(([label]) => label.length));
  return shown.map(([label, value]) => `${dim(label.padEnd(width))}  ${value}`).join('\n');
}

/** Cuts text to a number of terminal columns. */
export function clipped(text: string, width: number): string {
  // Measuring is slow, and no character takes more than a few code units.
  return cliTruncate(text.slice(0, 20 * width), width);
}

export function described(facts: readonly Fact[]): string {
  const rows = facts.flatMap(([label, lines]) => {
    const texts = lines.map(({ subject, text }) => plain(subject ? `${subject.name} · ${text}` : text));
    return (texts.length > 0 ? texts : ['None']).map(
      (text, index) => [index === 0 ? label : '', text] as const,
    );
  });
  return fields(rows);
}

/** A table of columns that the console can show too. */
export function tableOf<Row>(columns: readonly TextColumn<Row>[], rows: readonly Row[]): string {
  const headings = columns.map(({ heading }) => plain(heading));
  return table(
    headings,
    rows.map((row) => columns.map(({ cell }) => plain(cell(row)))),
  );
}
