import { Problem } from '../../shared/basics/errors';
import { formatCount } from '../../shared/basics/format';
import { MAX_LIST_BYTES, MAX_LIST_ROWS } from '../../shared/crawls/lists';

const HEADING_LINES = 100;

export function tooLarge(): Problem {
  return new Problem(
    'bad-input',
    `The list is over the limit of ${formatCount(MAX_LIST_ROWS)} rows or ${MAX_LIST_BYTES / 1024 ** 2} MiB unpacked.`,
  );
}

export function checkLineCount(lines: number): void {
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
