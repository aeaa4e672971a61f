import { Problem } from '../../shared/basics/errors';
import { checkLineCount } from './limits';

export interface Row {
  line: number;
  /** Trimmed. At least one is not empty. */
  cells: string[];
}

/** The rows of a file, whatever its format. */
export interface Table {
  /** The first rows, for working out which column is which. */
  sample: Row[];
  /** What stands between cells, for quoting a row. */
  separator: string;
  /** For setting memory aside: the most rows that it can have, and roughly the size of their names. */
  size: () => { rows: number; bytes: number };
  /** Calls `visit` for each row, without holding them all. */
  forEachRow: (visit: (row: Row) => void) => void | Promise<void>;
}

export const SAMPLE_ROWS = 300;
const USUAL_NAME_BYTES = 16;

export function lineProblem(line: number, cause: string): Problem {
  return new Problem('bad-input', `Line ${line}: ${cause}`);
}

/** For a format that has to be parsed whole to be measured. */
export function tableOf(forEachRow: (visit: (row: Row) => void) => void): Table {
  const sample: Row[] = [];
  const size = { rows: 0, bytes: 0 };
  forEachRow((row) => {
    if (sample.length < SAMPLE_ROWS) sample.push(row);
    checkLineCount(++size.rows);
    size.bytes += USUAL_NAME_BYTES;
  });
  return { sample, separator: ', ', size: () => size, forEachRow };
}
