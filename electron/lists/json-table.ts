import { visit as visitJson } from 'jsonc-parser';
import { badInput, Problem } from '../../shared/basics/errors';
import { isObject, parseJson } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import { looksLikeName } from './cells';
import { lineProblem, measure, type Row, type Table } from './table';

type Visit = (value: unknown, line: number) => void;

const MOST_NESTING = 5;
const MOST_COLUMNS = 100;

/** Without the comments and code fences that pasted text has. Every line keeps its number. */
function jsonTextOf(bytes: Buffer): string {
  return textOf(bytes)
    .replace(/\r(?!\n)/g, '\n')
    .replace(/^(\/\/|#|```).*/gm, '');
}

export function looksLikeJson(bytes: Buffer): boolean {
  return /^\s*(\{\s*["}]|\[\s*["[\]{])/.test(jsonTextOf(bytes.subarray(0, 4_096)));
}

/** An array, or JSON Lines. Each entry is a name, an array of cells, or an object whose keys are the headings. */
export function openJson(bytes: Buffer): Table {
  const text = jsonTextOf(bytes);
  const [first = '', second] = text.trimStart().split('\n', 2);
  const isLines = parseLine(first) !== undefined && (first.startsWith('{') || Boolean(second?.trim()));
  if (!isLines && !first.startsWith('[')) throw notAList();
  const forEachEntry = isLines ? forEachLine : forEachElement;

  // BigQuery leaves a null field out, so the headings are gathered from every entry.
  const paths = new Set<string>();
  const [entries, size] = measure<[entry: unknown, line: number]>((visit) =>
    forEachEntry(text, (entry, line) => {
      for (const [path] of isObject(entry) ? fieldsOf(entry) : [])
        if (paths.size < MOST_COLUMNS) paths.add(path);
      visit([entry, line]);
    }),
  );
  if (isLines && entries.length === 1 && !isOneDomain(entries[0]?.[0])) throw notAList();

  const columns = [...paths];
  const header =
    columns.length > 0
      ? [{ line: 0, cells: columns.map((path) => path.slice(path.lastIndexOf('\n') + 1)) }]
      : [];
  function rowsOf(entry: unknown, line: number): Row[] {
    const fields = isObject(entry) && new Map(fieldsOf(entry));
    const cells = (fields ? columns.map((path) => fields.get(path)) : [entry].flat()).map(cellOf);
    return cells.some(Boolean) ? [{ line, cells }] : [];
  }
  return {
    sample: [...header, ...entries.flatMap(([entry, line]) => rowsOf(entry, line))],
    separator: ', ',
    size,
    forEachRow: (visit) =>
      forEachEntry(text, (entry, line) => rowsOf(entry, line).forEach((row) => visit(row))),
  };
}

/** A lone object is more often a wrapper around a list, or pandas' default of one key for each row number. */
function isOneDomain(entry: unknown): boolean {
  const values = isObject(entry) && !('0' in entry) ? Object.values(entry) : [];
  return (
    values.some((value) => looksLikeName(cellOf(value))) &&
    !values.some((value) => typeof value === 'object' && value !== null)
  );
}

function notAList(): Problem {
  return badInput(
    'This JSON is not a list. Give one array, or JSON Lines with one entry on each line. In pandas, use to_json(orient="records"). In jq, use -c.',
  );
}

/** Nested fields too, since CrUX keeps its rank under experimental.popularity. A path has a line break between keys. */
function fieldsOf(object: object, prefix = '', depth = 0): [path: string, value: unknown][] {
  return Object.entries(object).flatMap(([key, value]): [string, unknown][] =>
    isObject(value) && depth < MOST_NESTING
      ? fieldsOf(value, `${prefix}${key}\n`, depth + 1)
      : [[prefix + key, value]],
  );
}

function cellOf(value: unknown): string {
  return typeof value === 'string' ? value.trim() : typeof value === 'number' ? String(value) : '';
}

const parseLine = (line: string): unknown => parseJson(line.trim().replace(/,$/, ''));

function forEachLine(text: string, visit: Visit): void {
  for (let start = 0, line = 1; start < text.length; line++) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    const source = text.slice(start, end).trim();
    if (source !== '' && source !== 'null') visit(parseLine(source) ?? invalidAt(line), line);
    start = end;
  }
}

function forEachElement(text: string, visit: Visit): void {
  let [depth, start, startLine] = [0, 0, 0];
  function enter(offset: number, _length: number, line: number): void {
    if (++depth === 2) [start, startLine] = [offset, line + 1];
    if (depth > 100) invalidAt(line + 1);
  }
  function leave(offset: number): void {
    if (depth-- === 2) visit(parseJson(text.slice(start, offset + 1)) ?? invalidAt(startLine), startLine);
  }
  visitJson(
    text,
    {
      onArrayBegin: enter,
      onObjectBegin: enter,
      onArrayEnd: leave,
      onObjectEnd: leave,
      onLiteralValue: (value, _offset, _length, line) => depth === 1 && visit(value, line + 1),
      onError: (_error, _offset, _length, line) => invalidAt(line + 1),
    },
    { allowTrailingComma: true },
  );
}

function invalidAt(line: number): never {
  throw lineProblem(line, 'this is not valid JSON. The file may be cut short.');
}
