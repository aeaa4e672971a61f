import { stringify } from 'csv-stringify/sync';

/** CSV that a spreadsheet opens as it is. A cell that begins like a formula gets an apostrophe, and stays text. */
export function toCsv(columns: readonly string[], rows: readonly (readonly unknown[])[]): string {
  return stringify([columns, ...rows], {
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
    cast: { boolean: String },
  });
}
