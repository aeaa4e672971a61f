import { parse } from 'csv-parse';
import { isAscii } from 'node:buffer';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { Problem, badInput } from '../../shared/basics/errors';
import { formatBytes } from '../../shared/basics/format';
import { asUtf8 } from '../base/utf8';
import { NAME_LABELS, REVERSED_LABEL, columnLabelled, isNumber, isRankAndText, looksLikeName } from './cells';
import {
  CHUNK_BYTES,
  SAMPLE_ROWS,
  chunksOf,
  isData,
  lineProblem,
  mostRowsIn,
  splitComment,
  type Row,
  type Table,
} from './table';

/** In the order that wins a tie. */
const SEPARATORS = [',', ';', '\t', '|', ' '] as const;
type Separator = (typeof SEPARATORS)[number];

const LONGEST_LINE_BYTES = 1024 * 1024;
const LINE_END = /\r\n?|\n/g;

/**
 * Opens CSV or plain text. The separator is chosen by where it puts the names, since general sniffers go by the
 * number of cells in a row, which a title, a comment or a single column misleads.
 */
export async function openText(file: Buffer): Promise<Table> {
  const text = asUtf8(file);
  refuseLongLines(text);
  const bytes = withoutComments(text);
  const splits = await Promise.all(
    SEPARATORS.map(async (separator) => {
      const sample = await firstRows(bytes, separator);
      return { separator, sample, score: scoreOf(sample, separator) };
    }),
  );
  const { separator, sample } = splits.reduce((best, split) => (split.score > best.score ? split : best));
  return {
    sample,
    separator,
    size: { rows: mostRowsIn(bytes), bytes: bytes.length },
    forEachRow: (visit) => forEachRow(bytes, separator, visit),
  };
}

/** Before anything is split, since a list that is all on one line would take many times its size. */
function refuseLongLines(bytes: Buffer): void {
  for (let start = 0; start + LONGEST_LINE_BYTES <= bytes.length; start += LONGEST_LINE_BYTES) {
    const part = bytes.subarray(start, start + LONGEST_LINE_BYTES);
    if (!part.includes(10) && !part.includes(13))
      throw badInput(
        `The list has a line of over ${formatBytes(LONGEST_LINE_BYTES)}. Put each domain on a line of its own.`,
      );
  }
}

/** Every line keeps its number. Common Crawl's header begins with a #, and stays. */
function withoutComments(bytes: Buffer): Buffer {
  if (
    !['#', ' ;', '\t;', '\n;', '!'].some((mark) => bytes.includes(mark)) &&
    !/^(\xef\xbb\xbf)?;/.test(bytes.toString('latin1', 0, 4))
  )
    return bytes;
  const strip = (line: string): string => (/^#\S*\t/.test(line) ? line : splitComment(line)[0]);
  const start = bytes.toString('latin1', 0, 3) === '\xef\xbb\xbf' ? 3 : 0;
  const chunks = [...wholeLines(bytes.subarray(start))];
  return Buffer.concat(
    chunks.map((chunk) => Buffer.from(`${chunk.replace(/[^\r\n]+/g, strip)}\n`, 'latin1')),
  );
}

/** The right separator leaves the most names alone in a cell, with the most ranks beside them, under a header. */
function scoreOf(rows: Row[], separator: Separator): number {
  const hasSeparator = (cell: string): boolean => /[,;\t|]/.test(cell) && !cell.includes('://');
  const named = rows.filter(({ cells }) => {
    const at = cells.findIndex((cell) => looksLikeName(cell) && !hasSeparator(cell));
    // Split at spaces, a name that follows another separator is only a word of a note.
    return at >= 0 && !(separator === ' ' && cells.slice(0, at).some(hasSeparator));
  });
  const ranked = rows.filter(
    (row) => (named.includes(row) && row.cells.some(isNumber)) || isRankAndText(row.cells),
  );
  const header = rows.find(
    ({ cells }) => !cells.some(looksLikeName) && columnLabelled(cells, NAME_LABELS) !== null,
  );
  const hasHeadings = separator !== ' ' && (header?.cells.length ?? 0) > 1;
  return (
    2 * named.length +
    (2 * ranked.length >= named.length ? ranked.length : 0) +
    (hasHeadings ? rows.length : 0)
  );
}

/** Calls `visit` for each row that is not empty or a `#` comment, without holding them all. */
async function forEachRow(bytes: Buffer, separator: Separator, visit: (row: Row) => void): Promise<void> {
  let line = 1;
  function take(record: string[]): void {
    const cells = (separator === ' ' ? record.filter(Boolean) : record).map((cell) => cell.trim());
    // Common Crawl begins each heading with a #.
    if (cells[0]?.startsWith('#') && columnLabelled(cells.map(withoutHash), [REVERSED_LABEL]) !== null)
      visit({ line, cells: cells.map(withoutHash) });
    else if (isData(cells)) visit({ line, cells });
    line++;
  }

  // Tranco's own files are like this, and a million of their rows split four times as fast as they parse.
  if (isAscii(bytes) && !bytes.includes('"') && bytes.includes(10)) {
    for (const chunk of wholeLines(bytes))
      for (const text of chunk.split(LINE_END)) take(text.split(separator));
    return;
  }

  const parser = parse({
    bom: true,
    delimiter: separator,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: separator !== ' ',
  });
  parser.on('data', (record: string[]) => {
    try {
      take(record);
      for (const cell of record) line += cell.match(LINE_END)?.length ?? 0;
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  try {
    await finished(Readable.from(chunksOf(bytes)).pipe(parser));
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw lineProblem(line, 'a quotation mark is never closed, or is out of place.');
  }
}

const withoutHash = (cell: string): string => cell.replace(/^#/, '');

/** Runs of lines, each without its last line end. */
function* wholeLines(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length;) {
    const found = bytes.indexOf(10, start + CHUNK_BYTES);
    const end = found < 0 ? bytes.length : found;
    yield bytes.toString('latin1', start, bytes[end - 1] === 13 ? end - 1 : end);
    start = end + 1;
  }
}

/** The first rows, for working out a file's layout. A row that the cut would damage is left out. */
async function firstRows(bytes: Buffer, separator: Separator): Promise<Row[]> {
  const rows: Row[] = [];
  // An error here may be only the cut, or the wrong separator. The full reading reports a real one.
  await forEachRow(bytes.subarray(0, CHUNK_BYTES), separator, (row) => rows.push(row)).catch(() => undefined);
  return (bytes.length > CHUNK_BYTES ? rows.slice(0, -1) : rows).slice(0, SAMPLE_ROWS);
}
