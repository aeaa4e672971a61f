import { gunzipSync } from 'node:zlib';
import type { FileEntry } from '@zip.js/zip.js';
import { Problem, badInput, codeOf } from '../../shared/basics/errors';
import { plural, quote } from '../../shared/basics/format';
import { TLD_COLUMN } from '../../shared/crawls/breakdown';
import { MAX_LIST_BYTES, MAX_LIST_ROWS, type ListReading, type SkipReason } from '../../shared/crawls/lists';
import { nameIn } from '../base/names';
import { isBlank, isTotalRow, looksLikeName, numberIn } from './cells';
import { DomainTable } from './domain-table';
import { looksLikeJson, openJson } from './json-table';
import { LabelColumn } from './labels';
import { layoutOf, reversed, type Layout } from './layout';
import { lineProblem, tooLarge, type Row, type Table } from './table';
import { openText } from './text-table';

export interface ReadList extends Pick<
  ListReading,
  'rows' | 'ranked' | 'headings' | 'skipped' | 'skippedCount'
> {
  table: DomainTable;
  labels: LabelColumn[];
}

const MAX_SKIPPED_SHOWN = 20;
/** Longer than any valid name, so that cutting one here never makes it valid. */
const MAX_NAME_LENGTH = 300;
const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;

const damaged = (): Problem => badInput('The archive is damaged or cut short. Download or save it again.');
const otherWorkbook = (): Problem =>
  badInput(
    'Canvass cannot read this kind of spreadsheet or document. Save it as .xlsx with no password, or as CSV.',
  );

/** Reads a list as people save them, into its distinct names, with their labels in the `labelled` columns. */
export async function readList(file: Buffer, labelled: readonly string[] = []): Promise<ReadList> {
  const { sample, separator, size, forEachRow } = await openList(file);
  // An unclosed quotation mark also leaves the sample empty, and only a full reading reports it.
  if (sample.length === 0) await forEachRow(() => undefined);
  const layout = layoutOf(sample);
  const columns = labelled.map((heading) => columnCalled(heading, layout));
  const list: ReadList = {
    labels: labelled.map((heading) => new LabelColumn(heading, size.rows)),
    table: new DomainTable(size.rows, size.bytes),
    rows: 0,
    ranked: layout.rankColumn !== null,
    headings: headingsOf(layout),
    skipped: [],
    skippedCount: 0,
  };
  const unranked: number[] = [];
  await forEachRow((row) => {
    const isHeader = row.line < layout.firstLine || repeatsHeader(row, layout);
    const misalignment = isHeader ? null : misalignmentOf(row, layout, separator);
    if (misalignment) throw lineProblem(row.line, misalignment);
    const reason = isHeader ? 'header' : row.isHidden ? 'hidden' : reasonToSkip(row, layout);
    if (reason === 'no-rank') unranked.push(row.line);
    if (reason && list.skippedCount++ < MAX_SKIPPED_SHOWN)
      list.skipped.push({ line: row.line, text: row.cells.filter(Boolean).join(' ').slice(0, 200), reason });
    if (reason) return;
    if (++list.rows > MAX_LIST_ROWS) throw tooLarge();
    const index = list.table.add(
      nameOf(row, layout),
      layout.rankColumn === null ? list.rows : rankOf(row, layout.rankColumn),
    );
    if (index >= 0) columns.forEach((column, at) => list.labels[at]?.set(index, row.cells[column] ?? ''));
  });
  if (unranked[0] && unranked.length > Math.max(1, list.rows / 10))
    throw lineProblem(
      unranked[0],
      `the rank is missing, as it is in ${plural(unranked.length - 1, 'later row')}. Give every row a rank, or delete the rank column.`,
    );
  return list;
}

/** The format is recognised by the content. The file's name plays no part. */
async function openList(file: Buffer): Promise<Table> {
  const magic = file.toString('latin1', 0, 4);
  if (magic === '\xd0\xcf\x11\xe0') throw otherWorkbook();
  if (magic === 'PK\x03\x04' || magic === 'PK\x05\x06') return openZip(file);
  return openUnpacked(magic.startsWith('\x1f\x8b') ? gunzip(file) : file);
}

async function openUnpacked(bytes: Buffer): Promise<Table> {
  if (bytes.length > MAX_LIST_BYTES) throw tooLarge();
  return looksLikeJson(bytes) ? openJson(bytes) : await openText(bytes);
}

function gunzip(file: Buffer): Buffer {
  try {
    return gunzipSync(file, { maxOutputLength: MAX_LIST_BYTES, chunkSize: 1024 * 1024 });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : damaged();
  }
}

async function openZip(file: Buffer): Promise<Table> {
  // Loaded on demand, since most lists need neither a zip nor an XML library.
  const [{ bytesIn, entriesOf }, { openWorkbook }] = await Promise.all([
    import('../base/zip'),
    import('./workbook-table'),
  ]);
  const entries = await entriesOf(file).catch(() => Promise.reject(damaged()));
  let room = MAX_LIST_BYTES;
  async function read(entry: FileEntry | undefined): Promise<Buffer> {
    if (entry?.encrypted)
      throw badInput('The zip has a password. Unpack it, and give the file that is inside.');
    if ((room -= entry?.uncompressedSize ?? 0) < 0) throw tooLarge();
    return entry ? await bytesIn(entry).catch(() => Promise.reject(damaged())) : Buffer.alloc(0);
  }
  if (entries.has('xl/workbook.xml')) return openWorkbook((path) => read(entries.get(path)));
  if (entries.has('[Content_Types].xml') || entries.has('mimetype')) throw otherWorkbook();

  const names = [...entries.keys()].filter((name) => !HIDDEN.test(name));
  const tables = names.filter((name) => /\.[ct]sv$/i.test(name));
  const [list, ...others] = tables.length > 0 ? tables : names;
  if (!list) throw badInput('The zip is empty.');
  if (/\.(xlsx|zip|gz)$/i.test(list)) throw badInput(`Unpack the zip first, and give ${list} itself.`);
  if (others.length > 0)
    throw badInput(
      `The zip holds more than one list (${[list, ...others].slice(0, 5).join(', ')}). Unpack it, and give the one that you want.`,
    );
  return openUnpacked(await read(entries.get(list)));
}

function columnCalled(heading: string, layout: Layout): number {
  const column = layout.header?.cells.findIndex((cell) => cell.toLowerCase() === heading.toLowerCase()) ?? -1;
  if (column >= 0 && column !== layout.nameColumn) return column;
  const others = [...(headingsOf(layout)?.unread.slice(0, 10) ?? []), TLD_COLUMN];
  throw badInput(
    `There is no column of labels called ${quote(heading)}. It can be broken down by ${others.map(quote).join(', ')}.`,
  );
}

function reasonToSkip({ cells }: Row, { nameColumn, rankColumn }: Layout): SkipReason | null {
  const name = cells[nameColumn] ?? '';
  const rank = rankColumn === null ? null : (cells[rankColumn] ?? '');
  if (!name.includes('.') && isTotalRow(cells)) return 'total';
  if (isBlank(name) || (rank !== null && numberIn(rank) === null && !looksLikeName(name))) return 'no-name';
  return rank !== null && isBlank(rank) ? 'no-rank' : null;
}

function headingsOf({ header, nameColumn, rankColumn, isReversed }: Layout): ListReading['headings'] {
  const cells = header?.cells.map((cell) => cell.slice(0, 200));
  if (!cells) return null;
  return {
    names: cells[nameColumn] ?? '',
    ranks: rankColumn === null ? null : (cells[rankColumn] ?? ''),
    unread: cells
      .filter((cell, column) => cell && column !== nameColumn && column !== rankColumn)
      .slice(0, 100),
    ...(isReversed && { isReversed }),
  };
}

/** As when two exports were joined. */
function repeatsHeader({ cells }: Row, { header, nameColumn }: Layout): boolean {
  return (
    header !== null && cells[nameColumn] === header.cells[nameColumn] && cells.join() === header.cells.join()
  );
}

/** Says how a row is split in the wrong place, if it is. It would be misread, and skipping it would hide that. */
function misalignmentOf(
  { cells }: Row,
  { nameColumn, rankColumn, width }: Layout,
  separator: string,
): string | null {
  const cell = cells[nameColumn] ?? '';
  const only = cells[0] ?? '';
  const outside = cells.length < width && !looksLikeName(cell) ? cells : cells.slice(width);
  const stray = outside.find(looksLikeName);
  if (stray !== undefined)
    return `${quote(stray)} is outside the column of names. Keep one name a row, and put quotation marks around a number such as "2,000".`;
  if (
    rankColumn === width - 1 &&
    cells.length > width &&
    /^\d{3}$/.test(cells[width] ?? '') &&
    /^\d{1,3}$/.test(cells[rankColumn] ?? '')
  )
    return `the rank in ${quote(cells.join(separator))} is split in two. Put quotation marks around a number such as "2,000".`;
  if (cells.some((each) => swallowsRows(each, separator)))
    return 'a quotation mark opens a cell that swallows the rows after it.';
  if (cell.includes('\uFFFD')) return `${quote(cell)} is not UTF-8 text. Save the list as "CSV UTF-8".`;
  if (/[\r\n]/.test(cell)) return 'a name runs over several lines. A quotation mark may be missing.';
  const isUnsplit = cells.length === 1 && /[,;\t|]/.test(only) && only.split(/[,;\t|]/).some(looksLikeName);
  return isUnsplit && !looksLikeName(only)
    ? `${quote(only)} is not split into columns like the lines above it.`
    : null;
}

function swallowsRows(cell: string, separator: string): boolean {
  const laterLines = cell.includes('\n') ? cell.split('\n').slice(1) : [];
  return laterLines.some((line) => line.includes(separator) && line.split(separator).some(looksLikeName));
}

function nameOf({ cells }: Row, { nameColumn, isReversed }: Layout): string {
  const cell = cells[nameColumn] ?? '';
  return nameIn(isReversed ? reversed(cell) : cell).slice(0, MAX_NAME_LENGTH);
}

function rankOf({ line, cells }: Row, rankColumn: number): number {
  const cell = cells[rankColumn] ?? '';
  const rank = numberIn(cell);
  if (rank !== null && rank >= 1) return rank;
  throw lineProblem(line, `${quote(cell)} is not a rank. Ranks are whole numbers from 1.`);
}
