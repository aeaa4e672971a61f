import { badInput, Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { hasKnownSuffix } from '../base/public-suffix';
import {
  NAME_LABELS,
  RANK_LABELS,
  REVERSED_LABEL,
  columnLabelled,
  isNumber,
  isRankAndText,
  labelOf,
  looksLikeName,
  numberIn,
} from './cells';
import { lineProblem, type Row } from './table';

export interface Layout {
  nameColumn: number;
  /** Whether example.com is written as com.example. */
  isReversed: boolean;
  /** Null for a list of bare names, which are ranked in their order. */
  rankColumn: number | null;
  /** How many columns the rows usually fill. */
  width: number;
  header: Row | null;
  /** Rows above this line are titles or the header. */
  firstLine: number;
}

/** Works out from its first rows how a list is laid out, and refuses to guess between two readings. */
export function layoutOf(rows: Row[]): Layout {
  const header = headerAmong(rows) ?? unknownHeaderAmong(rows);
  const body = rows.slice(header ? rows.indexOf(header) + 1 : 0);
  const named = body.filter(({ cells }) => cells.some(looksLikeName));
  // A list whose first names are all invalid is still a list, if it has ranks or a header.
  const typical =
    named.length > 0 ? named : body.filter(({ cells }) => header !== null || isRankAndText(cells));
  if (!typical[0]) throw nothingFound(body[0]);

  const nameColumn = findNameColumn(typical, header);
  const data = typical.filter(({ cells }) => named.length === 0 || looksLikeName(cells[nameColumn] ?? ''));
  const width = Math.max(
    header?.cells.length ?? 0,
    median(data.map(({ cells }) => cells.findLastIndex(Boolean) + 1)),
  );
  const rankColumn = findRankColumn(data, header, nameColumn, width);
  const first = header ? body[0] : body.find(({ cells }) => !isTitle(cells, nameColumn, rankColumn));
  const isReversed = REVERSED_LABEL.test(labelOf(header?.cells[nameColumn] ?? ''));
  if (!isReversed) refuseReversed(data, nameColumn);
  return { nameColumn, isReversed, rankColumn, width, header, firstLine: first?.line ?? typical[0].line };
}

export const reversed = (name: string): string => name.split('.').reverse().join('.');

/** A name such as com.google is valid both ways, so only the others are evidence. */
function refuseReversed(rows: readonly Row[], nameColumn: number): void {
  const nameOf = ({ cells }: Row): string => (cells[nameColumn] ?? '').toLowerCase();
  const isOneWay = (name: string): boolean => hasKnownSuffix(name) && !hasKnownSuffix(reversed(name));
  const isBackwards = (name: string): boolean =>
    /^(com|net|org|edu|gov|[a-z]{2})\./.test(name) && isOneWay(reversed(name));
  const forwards = rows.filter((row) => isOneWay(nameOf(row)));
  const backwards = rows.filter((row) => isBackwards(nameOf(row)));
  if (backwards[0] && backwards.length > Math.max(forwards.length, rows.length / 10))
    throw lineProblem(
      backwards[0].line,
      `${quote(nameOf(backwards[0]))} looks like a reversed name, as Common Crawl writes them. If the names are reversed, add a header that calls their column "host_rev".`,
    );
}

function countByColumn(rows: readonly Row[], test: (cell: string) => boolean): number[] {
  const width = Math.min(100, Math.max(0, ...rows.map(({ cells }) => cells.length)));
  return Array.from(
    { length: width },
    (_, column) => rows.filter(({ cells }) => test(cells[column] ?? '')).length,
  );
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}

/** The last row of headings above the data. A title above it may hold one thing that looks like a name. */
function headerAmong(rows: readonly Row[]): Row | null {
  let header: Row | null = null;
  let names = 0;
  for (const row of rows) {
    const { cells } = row;
    const labels = cells.length > 1 ? [...NAME_LABELS, ...RANK_LABELS] : NAME_LABELS;
    if (cells.some(looksLikeName)) {
      if (header || ++names > 1 || cells.some(isNumber)) break;
    } else if (!cells.some(isNumber) && columnLabelled(cells, labels) !== null) {
      header = row;
    }
  }
  return header;
}

/** Headings in any words: the row just above the first name, if it has a word over each of that row's cells. */
function unknownHeaderAmong(rows: readonly Row[]): Row | null {
  const first = rows.findIndex(({ cells }) => cells.some(looksLikeName));
  const [above, data] = [rows[first - 1], rows[first]];
  const isHeading = (cell = ''): boolean => /\p{L}/u.test(cell) && !/^localhost$|^sep=/i.test(cell);
  return above && data?.cells.every((cell, column) => cell === '' || isHeading(above.cells[column]))
    ? above
    : null;
}

function findNameColumn(rows: Row[], header: Row | null): number {
  const counts = countByColumn(rows, looksLikeName);
  const most = Math.max(...counts);
  const candidates = counts.flatMap((count, column) => (count * 2 > most ? [column] : []));
  const labelled =
    header && columnHeaded(header, NAME_LABELS, (column) => most === 0 || candidates.includes(column));
  if (labelled !== null) return labelled;
  const [column, rival] = candidates;
  if (column === undefined) return rows[0]?.cells.findIndex((cell) => cell && !isNumber(cell)) ?? 0;
  if (rival === undefined) return column;
  const { line = 1, cells = [] } = rows.find((row) => looksLikeName(row.cells[rival] ?? '')) ?? {};
  if (isNumber(cells[column] ?? '')) return column;
  throw lineProblem(
    line,
    `both ${quote(cells[column] ?? '')} and ${quote(cells[rival] ?? '')} could be the domain. Keep one name a row, or add a header that calls one column "domain".`,
  );
}

function findRankColumn(rows: Row[], header: Row | null, nameColumn: number, width: number): number | null {
  const first = rows[0];
  const isIndex = (column: number): boolean => isRowIndex(rows, header, column);
  const headings = header?.cells ?? [];
  const labelled = header && columnHeaded(header, RANK_LABELS, (column) => !isIndex(column));
  const numeric = countByColumn(rows, isNumber).flatMap((count, column) => {
    const isLikely = count * 2 >= rows.length || isNumber(first?.cells[column] ?? '');
    return column !== nameColumn && column < width && isLikely && !isIndex(column) ? [column] : [];
  });
  const garbled = numeric.map((column) => headings[column]).find((cell) => cell?.includes('\uFFFD'));
  if (header && garbled && labelled === null)
    throw lineProblem(
      header.line,
      `the heading ${quote(garbled)} is not UTF-8 text, and its column may hold the ranks. Save the list as "CSV UTF-8".`,
    );
  // A heading that does not mean rank, such as "Employees", settles it.
  const [column, rival] = labelled === null ? numeric.filter((each) => !headings[each]) : [labelled];
  if (column === undefined || !first) return column ?? null;
  if (rival !== undefined) {
    throw lineProblem(
      first.line,
      `both ${quote(first.cells[column] ?? '')} and ${quote(first.cells[rival] ?? '')} could be the rank. Add a header that calls one column "rank", and put quotation marks around a number such as "2,000".`,
    );
  }
  const values = rows.map(({ cells }) => cells[column] ?? '');
  if (values.every((value) => /^\d+[.,]000$/.test(value)) && values.some((value) => value.includes('.'))) {
    throw lineProblem(
      first.line,
      `the rank ${quote(values[0] ?? '')} could have a decimal point or a thousands separator. Save ranks as plain whole numbers.`,
    );
  }
  if (labelled !== null) return labelled;
  const ranks = values.map(numberIn).filter((rank) => rank !== null);
  if (header && ranks.some((rank, index) => rank < (ranks[index - 1] ?? 0))) {
    throw lineProblem(
      header.line,
      `the numbers in column ${column + 1} may or may not be ranks. Call that column "rank", or delete it.`,
    );
  }
  const isFalling = ranks.length >= 8 && ranks.every((rank, index) => rank < (ranks[index - 1] ?? Infinity));
  if (isFalling && (ranks[0] ?? 0) > 100 * ranks.length && nameColumn < column) {
    throw lineProblem(
      first.line,
      `the numbers fall from ${quote(values[0] ?? '')}, as scores do. If they are ranks, add a header that calls their column "rank".`,
    );
  }
  return column;
}

/** pandas numbers its rows from 0, in a first column with no heading or in one called "index". Those are not ranks. */
function isRowIndex(rows: readonly Row[], header: Row | null, column: number): boolean {
  if (!header) return column === 0 && rows[0]?.cells[0] === '0';
  const heading = header.cells[column];
  return (
    (column === 0 && heading === '') ||
    (heading === 'index' && rows.some(({ cells }) => cells[column] === '0'))
  );
}

/** The column with the best of the labels. Two of equal standing, such as "Old rank" and "New rank", leave the choice open. */
function columnHeaded(
  header: Row,
  labels: RegExp[],
  isCandidate: (column: number) => boolean,
): number | null {
  const headings = header.cells.map((cell, column) => (isCandidate(column) ? cell : ''));
  const column = columnLabelled(headings, labels);
  if (column === null) return null;
  const chosen = labelOf(headings[column] ?? '');
  const label = labels.find((each) => each.test(chosen));
  const isPlain = (text: string): boolean => !text.includes(' ') || text.startsWith('global ');
  const rival = headings.find(
    (cell, index) =>
      index !== column && label?.test(labelOf(cell)) && (labelOf(cell) === chosen || !isPlain(chosen)),
  );
  if (rival === undefined) return column;
  throw lineProblem(
    header.line,
    `both ${quote(headings[column] ?? '')} and ${quote(rival)} could be the column to read. Delete or rename one.`,
  );
}

function isTitle(cells: string[], nameColumn: number, rankColumn: number | null): boolean {
  const name = cells[nameColumn] ?? '';
  if (looksLikeName(name)) return false;
  return rankColumn === null
    ? /^\d*$|[\s=]|:$/.test(name)
    : /^\d*$/.test(name) || !numberIn(cells[rankColumn] ?? '');
}

function nothingFound(first: Row | undefined): Problem {
  if (first?.cells.some((cell) => cell.includes('\0')))
    return badInput('This is not UTF-8 text. Save the list as "CSV UTF-8".');
  if (first)
    return lineProblem(
      first.line,
      `${quote(first.cells.join(' '))} holds no domain name, and nor do the lines after it.`,
    );
  return badInput('The list has no rows.');
}
