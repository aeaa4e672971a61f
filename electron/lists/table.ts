import { badInput, Problem } from '../../shared/basics/errors';
import { formatCount } from '../../shared/basics/format';
import { MAX_LIST_BYTES, MAX_LIST_ROWS } from '../../shared/crawls/lists';
import { USUAL_NAME_BYTES } from './domain-table';

export interface Row {
  line: number;
  /** Trimmed. At least one is not empty. */
  cells: string[];
  /** In a workbook, by hand or by a filter. */
  isHidden?: boolean;
}

/** The rows of a file, whatever its format. */
export interface Table {
  /** The first rows, for working out which column is which. */
  sample: Row[];
  /** What stands between cells, for quoting a row. */
  separator: string;
  /** For setting memory aside: the most rows that it can have, and roughly the size of their names. */
  size: { rows: number; bytes: number };
  /** Calls `visit` for each row, without holding them all. */
  forEachRow: (visit: (row: Row) => void) => void | Promise<void>;
}

export const SAMPLE_ROWS = 300;
export const CHUNK_BYTES = 64 * 1024;

export function* chunksOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    yield bytes.subarray(start, start + CHUNK_BYTES);
}

export function lineProblem(line: number, cause: string): Problem {
  return badInput(`Line ${line}: ${cause}`);
}

/** Whether a row is neither empty nor a comment. */
export function isData(cells: string[]): boolean {
  return cells.some(Boolean) && !isComment(cells);
}

/** `#` alone heads a column of ranks, `#1` is a rank, and `#N/A` is a cell that a spreadsheet lost. */
function isComment(cells: string[]): boolean {
  const first = cells[0] ?? '';
  if (!first.startsWith('#')) return first.startsWith('```');
  if (first === '#') return cells.length === 1 || cells.length > 3;
  return !/^#(\d+|N\/A|[A-Z/0]+[!?])$/.test(first) && !(/^#+$/.test(first) && cells.length > 1);
}

/** For a format that has to be parsed whole to be measured. It gives the first entries, and the size. */
export function measure<Entry>(
  forEach: (visit: (entry: Entry) => void) => void,
): [first: Entry[], size: Table['size']] {
  const first: Entry[] = [];
  let rows = 0;
  forEach((entry) => {
    if (first.length < SAMPLE_ROWS) first.push(entry);
    checkLineCount(++rows);
  });
  return [first, { rows, bytes: rows * USUAL_NAME_BYTES }];
}

const HEADING_LINES = 100;

export function tooLarge(): Problem {
  return badInput(
    `The list is over the limit of ${formatCount(MAX_LIST_ROWS)} rows or ${MAX_LIST_BYTES / 1024 ** 2} MiB unpacked.`,
  );
}

function checkLineCount(lines: number): void {
  if (lines > MAX_LIST_ROWS + HEADING_LINES) throw tooLarge();
}

/** An upper bound on the rows. It refuses a list that is clearly too long, before any of it is parsed. */
export function mostRowsIn(bytes: Buffer): number {
  const [feeds = 0, returns = 0] = [10, 13].map((lineEnd) => {
    let lines = 0;
    for (let at = bytes.indexOf(lineEnd); at >= 0; at = bytes.indexOf(lineEnd, at + 1)) {
      checkLineCount(++lines);
    }
    return lines;
  });
  return feeds + returns + 1;
}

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
