// read-excel-file fails on valid cells that have no address, and exceljs brings two more zip libraries.
import { posix } from 'node:path';
import { Parser } from 'htmlparser2';
import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { looksLikeName } from './cells';
import { tableOf, type Row, type Table } from './table';

type Attributes = Record<string, string>;

interface XmlHandler {
  open?: (tag: string, attributes: Attributes) => void;
  /** `text` is that of a `t` or `v` element, and otherwise empty. */
  close?: (tag: string, text: string) => void;
}

const MOST_COLUMNS = 16_384;

/** The one visible sheet of an .xlsx file that has domain names. `read` gives a part's XML, or '' if there is none. */
export async function openWorkbook(read: (path: string) => Promise<string>): Promise<Table> {
  const links = elementsIn(await read('xl/_rels/workbook.xml.rels'), 'Relationship');
  const readLinked = (isWanted: (link: Attributes) => boolean): Promise<string> =>
    read(posix.resolve('/xl', links.find(isWanted)?.Target ?? '').slice(1));
  const strings = sharedStrings(await readLinked(({ Type }) => Type?.endsWith('/sharedStrings') ?? false));

  const sheets: { name: string; table: Table }[] = [];
  for (const { name = '', state = 'visible', ...others } of elementsIn(
    await read('xl/workbook.xml'),
    'sheet',
  )) {
    if (state !== 'visible') continue;
    const id = Object.entries(others).find(([key]) => key.endsWith(':id'))?.[1];
    const xml = await readLinked(({ Id }) => Id === id);
    const table = tableOf((visit) => forEachRow(xml, strings, visit));
    if (table.sample.some(({ cells }) => cells.some(looksLikeName))) sheets.push({ name, table });
  }
  if (sheets[0] && sheets.length === 1) return sheets[0].table;
  throw new Problem(
    'bad-input',
    sheets.length === 0
      ? 'No sheet of this workbook has domain names.'
      : `Several sheets have domain names: ${sheets.map(({ name }) => quote(name)).join(', ')}. Save the one that you want as CSV, or hide the others.`,
  );
}

function parseXml(xml: string, { open, close }: XmlHandler): void {
  const withoutPrefix = (name: string): string => name.slice(name.indexOf(':') + 1);
  let text = '';
  // Japanese cells carry their pronunciation as a second text.
  let isPronunciation = false;
  const handlers = {
    onopentag(name: string, attributes: Attributes): void {
      text = '';
      isPronunciation ||= withoutPrefix(name) === 'rPh';
      open?.(withoutPrefix(name), attributes);
    },
    ontext: (part: string): void => void (text += part),
    onclosetag(name: string): void {
      const tag = withoutPrefix(name);
      close?.(tag, (tag === 't' || tag === 'v') && !isPronunciation ? text : '');
      isPronunciation &&= tag !== 'rPh';
    },
  };
  new Parser(handlers, { xmlMode: true }).end(xml);
}

function elementsIn(xml: string, wanted: string): Attributes[] {
  const found: Attributes[] = [];
  parseXml(xml, { open: (tag, attributes) => tag === wanted && found.push(attributes) });
  return found;
}

function sharedStrings(xml: string): string[] {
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

function forEachRow(xml: string, strings: readonly string[], visit: (row: Row) => void): void {
  let row: Row = { line: 0, cells: [] };
  let cell = { isShared: false, value: '' };
  parseXml(xml, {
    open(tag, { r: address, t: type }) {
      if (tag === 'row') row = { line: Number(address) || row.line + 1, cells: [] };
      if (tag !== 'c') return;
      cell = { isShared: type === 's', value: '' };
      // Empty cells are left out of the file.
      while (row.cells.length < columnOf(address)) row.cells.push('');
    },
    close(tag, text) {
      cell.value += text;
      if (tag === 'c')
        row.cells.push(((cell.isShared ? strings[parseInt(cell.value)] : cell.value) ?? '').trim());
      if (tag === 'row' && row.cells.some(Boolean)) visit(row);
    },
  });
}

/** From 0, for an address such as AB12. */
function columnOf(address = ''): number {
  const letters = [...address.replace(/\d+$/, '')];
  return (
    Math.min(
      MOST_COLUMNS,
      letters.reduce((column, letter) => 26 * column + parseInt(letter, 36) - 9, 0),
    ) - 1
  );
}
