import { quote } from '../../shared/basics/format';
import { MAX_LIST_ROWS, type ListReading } from '../../shared/crawls/lists';
import { nameIn } from '../base/names';
import { asUtf8 } from '../base/utf8';
import { looksLikeName, numberIn } from './cells';
import { layoutOf, type Layout } from './layout';
import { forEachRow, lineProblem, type Row } from './rows';
import { SeedTable } from './seed-table';
import { mostRowsIn, tooLarge } from './limits';
import { unpack } from './unpack';

export interface ReadList extends Pick<ListReading, 'rows' | 'ranked' | 'headings' | 'skipped'> {
  table: SeedTable;
}

const MAX_SKIPPED_SHOWN = 20;
/** Longer than any valid name, so that cutting one here never makes it valid. */
const MAX_NAME_LENGTH = 300;

/** Reads a list as people save them, into its distinct names. */
export async function readList(file: Buffer): Promise<ReadList> {
  const bytes = asUtf8(unpack(file));
  const table = new SeedTable(mostRowsIn(bytes), bytes.length);
  const layout = await layoutOf(bytes);
  const list: ReadList = {
    table,
    rows: 0,
    ranked: layout.rankColumn !== null,
    headings: headingsOf(layout),
    skipped: [],
  };
  await forEachRow(bytes, layout.separator, (row) => {
    if (row.line < layout.firstLine || repeatsHeader(row, layout)) {
      if (list.skipped.length < MAX_SKIPPED_SHOWN)
        list.skipped.push({ line: row.line, text: row.cells.filter(Boolean).join(' ').slice(0, 200) });
      return;
    }
    if (++list.rows > MAX_LIST_ROWS) throw tooLarge();
    const name = nameOf(row, layout);
    list.table.add(name, layout.rankColumn === null ? list.rows : rankOf(row, layout.rankColumn));
  });
  return list;
}

function headingsOf({ header, nameColumn, rankColumn }: Layout): ListReading['headings'] {
  const cells = header?.cells.map((cell) => cell.slice(0, 200));
  if (!cells) return null;
  return {
    names: cells[nameColumn] ?? '',
    ranks: rankColumn === null ? null : (cells[rankColumn] ?? ''),
    unread: cells
      .filter((cell, column) => cell && column !== nameColumn && column !== rankColumn)
      .slice(0, 100),
  };
}

/** As when two exports were joined. */
function repeatsHeader({ cells }: Row, { header, nameColumn }: Layout): boolean {
  return (
    header !== null && cells[nameColumn] === header.cells[nameColumn] && cells.join() === header.cells.join()
  );
}

function nameOf({ line, cells }: Row, { nameColumn, rankColumn, width, separator }: Layout): string {
  const cell = cells[nameColumn] ?? '';
  const stray = cells.length > width ? cells.slice(width).find(looksLikeName) : undefined;
  if (stray !== undefined) {
    throw lineProblem(
      line,
      `${quote(stray)} is outside the column of names. Keep one name a row, and put quotation marks around a number such as "2,000".`,
    );
  }
  if (
    cells.length > width &&
    rankColumn !== null &&
    /^\d{1,3}$/.test(cells[rankColumn] ?? '') &&
    rankColumn === width - 1 &&
    /^\d{3}$/.test(cells[width] ?? '')
  ) {
    throw lineProblem(
      line,
      `the rank in ${quote(cells.join(separator))} is split in two. Put quotation marks around a number such as "2,000".`,
    );
  }
  if (
    cells.some(
      (other) =>
        other.includes('\n') &&
        other
          .split('\n')
          .slice(1)
          .some((inner) => inner.includes(separator) && inner.split(separator).some(looksLikeName)),
    )
  ) {
    throw lineProblem(line, 'a quotation mark opens a cell that swallows the rows after it.');
  }
  if (cell === '')
    throw lineProblem(line, `${quote(cells.join(separator))} has nothing in the column of names.`);
  if (cell.includes('\uFFFD'))
    throw lineProblem(line, `${quote(cell)} is not UTF-8 text. Save the list as "CSV UTF-8".`);
  if (/[\r\n]/.test(cell))
    throw lineProblem(line, 'a name runs over several lines. A quotation mark may be missing.');
  if (
    width === 1 &&
    /[;\t|]/.test(cell) &&
    cell.split(/[;\t|]/).some(looksLikeName) &&
    !looksLikeName(cell)
  ) {
    throw lineProblem(line, `${quote(cell)} has several columns, but the lines above it have one.`);
  }
  return nameIn(cell).slice(0, MAX_NAME_LENGTH);
}

function rankOf({ line, cells }: Row, rankColumn: number): number {
  const cell = cells[rankColumn] ?? '';
  const rank = numberIn(cell);
  if (rank !== null && rank >= 1) return rank;
  throw lineProblem(
    line,
    cell === '' ? 'the rank is missing.' : `${quote(cell)} is not a rank. Ranks are whole numbers from 1.`,
  );
}
