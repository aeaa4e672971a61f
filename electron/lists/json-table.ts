import { visit as visitJson } from 'jsonc-parser';
import { Problem } from '../../shared/basics/errors';
import { isObject, parseJson } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import { looksLikeName } from './cells';
import { SAMPLE_ROWS, lineProblem, tableOf, type Table } from './table';

type Visit = (value: unknown, line: number) => void;

const MOST_NESTING = 5;

export function looksLikeJson(bytes: Buffer): boolean {
  return /^\s*(\{\s*["}]|\[\s*["[\]{])/.test(textOf(bytes.subarray(0, 4_096)));
}

/** An array, or JSON Lines. Each entry is a name, an array of cells, or an object whose keys are the headings. */
export function openJson(bytes: Buffer): Table {
  const text = textOf(bytes);
  const [first = '', second] = text.trimStart().split('\n', 2);
  const isLines = parseJson(first) !== undefined && (first.startsWith('{') || Boolean(second?.trim()));
  if (!isLines && !first.startsWith('[')) throw notAList();
  const forEachEntry = isLines ? forEachLine : forEachElement;

  return tableOf((visit) => {
    const waiting: [entry: unknown, line: number][] = [];
    let paths: string[] | null = null;
    function emit(entry: unknown, line: number): void {
      const fields = isObject(entry) && new Map(fieldsOf(entry));
      const cells = (fields ? (paths ?? []).map((path) => fields.get(path)) : [entry].flat()).map(cellOf);
      if (cells.some(Boolean)) visit({ line, cells });
    }
    // BigQuery leaves a null field out, so the headings are gathered from the first entries together.
    function begin(): void {
      paths = [
        ...new Set(
          waiting.flatMap(([entry]) => (isObject(entry) ? fieldsOf(entry).map(([path]) => path) : [])),
        ),
      ];
      if (paths.length > 0)
        visit({ line: 0, cells: paths.map((path) => path.slice(path.lastIndexOf('\n') + 1)) });
      for (const [entry, line] of waiting) emit(entry, line);
    }
    let entries = 0;
    forEachEntry(text, (entry, line) => {
      entries++;
      if (paths) emit(entry, line);
      else if (waiting.push([entry, line]) === SAMPLE_ROWS) begin();
    });
    // One object that holds a list, or pandas' default of one object for each column.
    if (entries === 1 && isLines && Object.values(waiting[0]?.[0] ?? {}).every(isNotName)) throw notAList();
    if (!paths) begin();
  });
}

const isNotName = (value: unknown): boolean => typeof value !== 'string' || !looksLikeName(value);

function notAList(): Problem {
  return new Problem(
    'bad-input',
    'This JSON is one object. Give an array, or JSON Lines with one domain on each line. In pandas, use to_json(orient="records").',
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

function forEachLine(text: string, visit: Visit): void {
  for (let start = 0, line = 1; start < text.length; line++) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    const source = text.slice(start, end).trim();
    if (source !== '') visit(parseJson(source) ?? (source === 'null' ? null : invalidAt(line)), line);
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
