import { stripVTControlCharacters } from 'node:util';
import { dim } from './terminal';

const NUMBER = /^(?:[+−]?[\d,.]+(?:%| ms| s)?|–|)$/;

/** Lines up cells, which must already be safe to print. Columns of numbers are aligned to the right. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const widthOf = (cell = ''): number => stripVTControlCharacters(cell).length;
  const columns = headings.map((heading, index) => ({
    width: rows.reduce((widest, row) => Math.max(widest, widthOf(row[index])), heading.length),
    isNumeric:
      rows.length > 0 && rows.every((row) => NUMBER.test(stripVTControlCharacters(row[index] ?? ''))),
  }));
  const line = (cells: readonly string[]): string =>
    columns
      .map(({ width, isNumeric }, index) => {
        const cell = cells[index] ?? '';
        const padding = ' '.repeat(width - widthOf(cell));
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

export function clipped(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1)}…` : text;
}
