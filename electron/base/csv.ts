import { stringify } from 'csv-stringify/sync';

/** Spreadsheets can trim a cell before they read it. The library looks only at the first character. */
const BLANKS_THEN_FORMULA = /^[\s\p{Cc}\p{Cf}]+[=+\-@＝＋－＠]/u;

/** CSV that a spreadsheet opens as it is. A cell that begins like a formula gets an apostrophe, and stays text. */
export function toCsv(columns: readonly string[], rows: readonly (readonly unknown[])[]): string {
  return stringify([columns, ...rows], {
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
    cast: { boolean: String, string: (text) => (BLANKS_THEN_FORMULA.test(text) ? `'${text}` : text) },
  });
}
