// Comments in a text file, by one rule for domain lists and opt-out files.

/** `#` also heads a column of ranks, begins a rank, and marks a cell that a spreadsheet lost. */
const HASH_CELL = /^\s*#(?:\d+\s|(?:\d*|#+|N\/A|[A-Z/0]+[!?])[,;\t|]|(?:N\/A|[A-Z/0]+[!?])\s*$)/;
/** A row of a table can begin with an empty cell. */
const SEMICOLON_ROW = /^;\S.*;/;
/** In a table, only the text before any other separator can have one. A row's rank may come first. */
const AFTER_ENTRY = /^((?:\d+[,;\t|])?[^,;\t|]*?[.:][^,;\t|]*?)[ \t]+(?:#(?!\d+\s*$)|;(?![\s\d]+$))(.*)/;

/** It bounds the time of the search. */
const LONGEST_LINE = 2_000;

/** A comment starts at `#` or `;`, at the start of a line or after a space, or at `!` at the start. */
export function splitComment(line: string): [text: string, comment: string] {
  if (!/[#;!]/.test(line) || HASH_CELL.test(line) || SEMICOLON_ROW.test(line)) return [line, ''];
  if (/^\s*[#;!]/.test(line)) return ['', line];
  const [, text = line, comment = ''] = AFTER_ENTRY.exec(line.slice(0, LONGEST_LINE)) ?? [];
  return [text, comment.replace(/^[#;\s]+/, '').trim()];
}
