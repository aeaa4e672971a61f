// read-excel-file fails on valid cells that have no address, and exceljs brings two more zip libraries.
import { posix } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { Parser } from 'htmlparser2';
import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { looksLikeName } from './cells';
import { chunksOf, isData, lineProblem, measure, type Row, type Table } from './table';

type Attributes = Record<string, string>;

interface XmlHandler {
  open?: (tag: string, attributes: Attributes) => void;
  /** `text` is that of a `t` or `v` element, and otherwise empty. */
  close?: (tag: string, text: string) => void;
}

const MOST_CITED = 5;
const MOST_COLUMNS = 256;
/** A workbook needs about ten. The parser's time grows with the square of the depth. */
const MOST_DEPTH = 64;

/** The one visible sheet of an .xlsx file that has domain names. `read` gives a part's XML, which is empty if there is none. */
export async function openWorkbook(read: (path: string) => Promise<Buffer>): Promise<Table> {
  const links = elementsIn(await read('xl/_rels/workbook.xml.rels'), 'Relationship');
  const readLinked = (isWanted: (link: Attributes) => boolean): Promise<Buffer> =>
    read(posix.resolve('/xl', links.find(isWanted)?.Target ?? '').slice(1));
  const readPart = (type: string): Promise<Buffer> => readLinked(({ Type = '' }) => Type.endsWith(type));
  const shared = {
    strings: sharedStrings(await readPart('/sharedStrings')),
    isDate: dateStyles(await readPart('/styles')),
  };

  const found: { name: string; table: Table; names: number }[] = [];
  const listed = elementsIn(await read('xl/workbook.xml'), 'sheet');
  for (const { name = '', state = 'visible', ...others } of listed) {
    if (state !== 'visible') continue;
    const id = Object.entries(others).find(([key]) => key.endsWith(':id'))?.[1];
    const xml = await readLinked(({ Id }) => Id === id);
    const forEachRow = (visit: (row: Row) => void): void => parseSheet(xml, shared, visit);
    const [sample, size] = measure(forEachRow);
    const names = sample.filter(({ cells }) => cells.some(looksLikeName)).length;
    if (names > 0) found.push({ name, names, table: { sample, size, separator: ', ', forEachRow } });
  }
  // A sheet of notes may cite a source or two.
  const most = Math.max(...found.map(({ names }) => names));
  const sheets = found.filter(
    ({ names, table }) =>
      names === most || (names > 1 && (names > MOST_CITED || 2 * names > table.sample.length)),
  );
  if (sheets[0] && sheets.length === 1) return sheets[0].table;
  throw badInput(
    sheets.length === 0
      ? 'No sheet of this workbook has a column of domain names. If each row is all in one cell, give the original CSV file.'
      : `Several sheets have domain names: ${sheets.map(({ name }) => quote(name)).join(', ')}. Save the one that you want as CSV, or hide the others.`,
  );
}

function parseXml(xml: Buffer, { open, close }: XmlHandler): void {
  const withoutPrefix = (name: string): string => name.slice(name.indexOf(':') + 1);
  let [text, depth] = ['', 0];
  // Japanese cells carry their pronunciation as a second text.
  let isPronunciation = false;
  const handlers = {
    onopentag(name: string, attributes: Attributes): void {
      if (++depth > MOST_DEPTH)
        throw badInput('The workbook is damaged: its tags are nested too deeply. Save it again, or as CSV.');
      text = '';
      isPronunciation ||= withoutPrefix(name) === 'rPh';
      open?.(withoutPrefix(name), attributes);
    },
    ontext: (part: string): void => void (text += part),
    onclosetag(name: string): void {
      const tag = withoutPrefix(name);
      depth--;
      close?.(tag, (tag === 't' || tag === 'v') && !isPronunciation ? text : '');
      isPronunciation &&= tag !== 'rPh';
    },
  };
  // In pieces, since a sheet of a million rows would take a gigabyte as one string.
  const [parser, decoder] = [new Parser(handlers, { xmlMode: true }), new StringDecoder()];
  for (const chunk of chunksOf(xml)) parser.write(decoder.write(chunk));
  parser.end();
}

function elementsIn(xml: Buffer, wanted: string): Attributes[] {
  const found: Attributes[] = [];
  parseXml(xml, { open: (tag, attributes) => tag === wanted && found.push(attributes) });
  return found;
}

function sharedStrings(xml: Buffer): string[] {
  const strings: string[] = [];
  let string = '';
  parseXml(xml, {
    close(tag, text) {
      string += text;
      if (tag !== 'si') return;
      strings.push(string);
      string = '';
    },
  });
  return strings;
}

/** For each cell style, whether it shows a date. A date is stored as a number, which could pass for a rank. */
function dateStyles(xml: Buffer): boolean[] {
  const custom = new Map(elementsIn(xml, 'numFmt').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const cellStyles = xml.subarray(Math.max(0, xml.indexOf('cellXfs')));
  return elementsIn(cellStyles, 'xf').map(
    ({ numFmtId }) =>
      /^(1[4-7]|22)$/.test(numFmtId ?? '') ||
      /[dy]/i.test(custom.get(numFmtId)?.replace(/".*?"|\[.*?\]/g, '') ?? ''),
  );
}

function parseSheet(
  xml: Buffer,
  { strings, isDate }: { strings: string[]; isDate: boolean[] },
  visit: (row: Row) => void,
): void {
  let row: Row = { line: 0, cells: [] };
  let cell: Attributes = {};
  let [value, column] = ['', -1];
  /** Empty cells are left out of the file, or are there only for their style. */
  function addCell(text: string): void {
    if (text === '') return;
    if (column >= MOST_COLUMNS)
      throw lineProblem(
        row.line,
        `a list can have up to ${MOST_COLUMNS} columns. Delete those that you do not need.`,
      );
    while (row.cells.length < column) row.cells.push('');
    row.cells.push(text);
  }
  function textOfCell({ t: type = 'n', s: style }: Attributes): string {
    if (type === 's') return strings[parseInt(value)] ?? '';
    if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
    return type === 'n' && value && isDate[Number(style)] ? '(a date)' : value;
  }
  parseXml(xml, {
    open(tag, attributes) {
      if (tag === 'row') {
        const isHidden = /^(1|true)$/.test(attributes.hidden ?? '');
        row = { line: Number(attributes.r) || row.line + 1, cells: [], isHidden };
        column = -1;
      }
      if (tag === 'c') [cell, value, column] = [attributes, '', Math.max(column + 1, columnOf(attributes.r))];
    },
    close(tag, text) {
      value += text;
      if (tag === 'c') addCell(unescaped(textOfCell(cell)).trim());
      if (tag === 'row' && isData(row.cells)) visit(row);
    },
  });
}

/** A workbook writes a control character as _x000D_. */
function unescaped(text: string): string {
  return text.replace(/_x([0-9a-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** From 0, for an address such as AB12. */
function columnOf(address = ''): number {
  const letters = [...address.replace(/\d+$/, '')];
  return letters.reduce((column, letter) => 26 * column + parseInt(letter, 36) - 9, 0) - 1;
}
