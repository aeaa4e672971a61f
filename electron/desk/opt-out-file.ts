// Every line of an opt-out file is added, is empty, a comment or a header, or is reported as not read.
import { parse } from 'csv-parse/sync';
import { isIP } from 'node:net';
import { MAX_LINE_LENGTH } from '../../shared/api/console';
import type { OptOutRequest } from '../../shared/api/desk';
import { mapValues } from '../../shared/basics/collections';
import { badInput } from '../../shared/basics/errors';
import { formatBytes, quote } from '../../shared/basics/format';
import { textOf } from '../../shared/basics/text';
import { MAX_OPT_OUTS, MAX_OPT_OUT_FILE_BYTES, tooManyOptOuts } from '../../shared/desk/opt-outs';
import { networksIn } from '../base/networks';
import { isPublicSuffix } from '../base/public-suffix';
import { NAME_LABELS, columnLabelled, looksLikeName } from '../lists/cells';
import { lineProblem, splitComment } from '../lists/table';
import { nameInRequest } from './typed-names';
import { dayInCell, orderShownBy, type DayOrder } from './written-dates';

const LABELS = {
  name: [
    ...NAME_LABELS,
    /^(domain|(web ?)?site|host|url)s? to \w+( out)?$/,
    /^(e ?mail( address)?|opt outs?|entry)$/,
  ],
  network: [/^(ip( address| range)?|cidr|network|range|prefix|subnet)(e?s)?$/],
  first: [/^((ip|range) )?(start|first|from|begin)( ip| address| ip address)?$/],
  last: [/^((ip|range) )?(end|last|to)( ip| address| ip address)?$/],
  mask: [/^((net|subnet) ?)?mask$|^prefix length$/],
  reason: [/^(reason|notes?|comments?|why|grund|motif)$/],
  day: [/^(requested( ?on)?|date|day|datum|since|when|added( on)?|.* date|date .*)$/],
  scope: [/^(scope|covers)$/],
};

type Columns = Record<keyof typeof LABELS, number | null>;

/** A line of a plain file is a row of one cell. */
interface Row {
  line: number;
  cells: string[];
  comment: string;
  fault?: string;
}

/** What a row says, or why it was not read. */
type Reading = { entries: string[]; reason: string; day?: string; scope?: string } | string;

const SEPARATORS = [',', ';', '\t', '|'];
const MOST_LINES_IN_A_CELL = 50;
const ADDRESS = String.raw`[\da-f]*[.:][\da-f.:]+`;
const RANGE = new RegExp(String.raw`(?<!\S)(?:from )?(${ADDRESS}) (?:[-–]|to) (${ADDRESS})(?!\S)`, 'gi');
const MASKED = /(?<=\.\d{1,3}) (?:\/ ?(?=\d)|(?:(?:net)?mask )?(?=255\.\d+\.\d+\.\d+))/gi;
/** A bullet, a number, or the address with which a hosts file blocks a name. */
const LEAD = /^(?:[-*•]|#?\d+[.)]?|0\.0\.0\.0|127\.0\.0\.1|::1?) (?=\S*\.\p{L})/u;

const isNetwork = (word: string): boolean => networksIn(word).length > 0;
const isEntry = (word: string): boolean => looksLikeName(nameInRequest(word)) || isNetwork(word);
/** An export puts an apostrophe before a cell that a spreadsheet would take for a formula. */
const unguarded = (cell: string): string => cell.trim().replace(/^'(?=[=+\-@＝＋－＠])/, '');

/** Reads an export, a scanner's block list, or a list that someone kept by hand or in a spreadsheet. */
export function readOptOutFile(saved: Uint8Array): OptOutRequest[] {
  if (saved.length > MAX_OPT_OUT_FILE_BYTES)
    throw badInput(`An opt-out file can have up to ${formatBytes(MAX_OPT_OUT_FILE_BYTES)}.`);
  const rows = rowsOf(textOf(saved).split(/\r\n?|\n/));
  const unreadable = rows.find(({ cells }) => /[\uFFFD\0]/.test(cells.join()));
  if (unreadable) throw lineProblem(unreadable.line, 'this is not UTF-8 text. Save the file as "CSV UTF-8".');

  const order = orderShownBy(rows.flatMap(({ cells }) => cells).filter((cell) => !isNetwork(cell)));
  const firstEntry = rows.findIndex((row) => typeof readLoosely(row, order) !== 'string');
  if (firstEntry < 0 && !rows.some(({ cells }) => /\d\.|\.\p{L}/u.test(cells.join())))
    throw badInput('The file holds no domain name, IP address or range.');
  const firstHeader = rows.findIndex(columnsIn);
  let columns: Columns | null = null;
  return rows.flatMap((row, index): OptOutRequest[] => {
    const { line, cells, fault } = row;
    const header = columnsIn(row);
    columns = header ?? columns;
    const reading =
      fault ?? (columns && cells.length > 1 ? readLabelled(row, columns, order) : readLoosely(row, order));
    // What stands above the header, and is no entry, is its title.
    if (header || (index < firstHeader && typeof reading === 'string' && !/\d\.\d+\.\d/.test(cells.join())))
      return [];
    if (typeof reading === 'string') return [{ entry: clipped(cells.join(' ')), line, fault: reading }];
    const { entries, reason, day, scope = '' } = reading;
    return entries.map((entry) => ({
      entry: clipped(entry),
      line,
      reason: clipped(reason),
      requestedOn: day && requestedOn(day, line, order),
      wholeSuffix:
        entry.startsWith('*.') || (/^subtree$/i.test(scope) && isPublicSuffix(nameInRequest(entry))),
    }));
  });
}

function clipped(text: string): string {
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH - 1)}…` : text;
}

/** The separator is the one that most lines have, outside their comments. Quotation marks count only in a line that has it. */
function rowsOf(lines: string[]): Row[] {
  const texts = lines.map((line) => splitComment(line)[0]).filter((text) => text.trim() !== '');
  if (texts.length > 2 * MAX_OPT_OUTS) throw tooManyOptOuts();
  const unquoted = texts.map((text) => text.replace(/"[^"]*"/g, ''));
  const counts = SEPARATORS.map((each) => unquoted.filter((text) => text.includes(each)).length);
  const delimiter = SEPARATORS[counts.indexOf(Math.max(...counts))] as string;
  const rows: Row[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    const beginsWithEmptyCell = delimiter === ';' && /^;\S/.test(line);
    const [text, comment] = beginsWithEmptyCell ? [line, ''] : splitComment(line);
    const row: Row = { line: index + 1, cells: text.split(delimiter), comment };
    if (row.cells.length > 1 && text.includes('"')) {
      const record = csvRecord([text, ...lines.slice(index + 1, index + MOST_LINES_IN_A_CELL)], delimiter);
      if (record) [row.cells, index] = [record.cells, index + record.moreLines];
      else row.fault = 'A quotation mark is never closed.';
    }
    row.cells = row.cells.map(unguarded);
    if (row.cells.some(Boolean) && !/^sep=|^```/.test(text)) rows.push(row);
  }
  return rows;
}

/** The first record, which continues on later lines while a quoted cell does. */
function csvRecord(lines: string[], delimiter: string): { cells: string[]; moreLines: number } | null {
  try {
    const options = {
      delimiter,
      record_delimiter: '\n',
      relax_quotes: true,
      ltrim: delimiter !== '\t',
      to: 1,
    };
    const [cells = []] = parse(lines.join('\n'), options);
    return { cells, moreLines: cells.join().split('\n').length - 1 };
  } catch {
    return null;
  }
}

function columnsIn({ cells }: Row): Columns | null {
  if (cells.some((cell) => /\w[.:]\w/.test(cell))) return null;
  const columns = mapValues(LABELS, (labels) => columnLabelled(cells, labels));
  const hasRange = columns.first !== null && columns.last !== null;
  return columns.name !== null || columns.network !== null || hasRange ? columns : null;
}

/** The entries with which a text begins, and the words after them. A range or a netmask makes one entry. */
function splitEntries(text: string): [entries: string[], rest: string] {
  const joined = text.replace(/\s+/g, ' ').replace(LEAD, '').replace(RANGE, '$1-$2').replace(MASKED, '/');
  const words = joined.replace(/^[^<.]*(?=<[^<>]+@)/, '').split(' ');
  const entries: string[] = [];
  for (const word of words) {
    const names = word.replace(/^["']|["',;:]+$/g, '').split(word.includes('://') ? ' ' : /[,;]/);
    if (!names.every(isEntry)) break;
    entries.push(...names);
    words[words.indexOf(word)] = '';
  }
  return [entries, words.filter(Boolean).join(' ')];
}

/** Two addresses may be meant as all that lie between them. */
function unlessUnsaidRange(reading: Exclude<Reading, string>, others: readonly string[] = []): Reading {
  const addresses = [...reading.entries, ...others].filter(isIP);
  return addresses.length === 2 && reading.entries.some(isIP)
    ? `It has two addresses, and does not say whether they are a range. Write ${addresses.join('-')}, or give each a line.`
    : reading;
}

function readLabelled({ cells }: Row, columns: Columns, order: DayOrder | null): Reading {
  const cell = (key: keyof Columns): string => cells[columns[key] ?? -1] ?? '';
  const mask = cell('mask') && `/${cell('mask').replace(/^\//, '')}`;
  const range = isIP(cell('first')) ? [cell('first'), cell('last')].filter(Boolean).join('-') : '';
  const named = [cell('name'), cell('network'), range].filter(Boolean);
  if (named.length === 0) return 'It has no name.';
  const entries = named.flatMap((text) => {
    const [found, rest] = splitEntries(isIP(text) ? text + mask : text);
    return found.length > 0 && !/\w\.\w/.test(rest) ? found : text;
  });
  // A row that has no valid name is reported for that, and not for its date.
  const day =
    entries.some((entry) => entry.includes('.')) || dayInCell(cell('day'), order) ? cell('day') : '';
  const reading = { entries, reason: cell('reason'), day: day || undefined, scope: cell('scope') };
  const unlabelled = cells.filter((_, index) => !Object.values(columns).includes(index));
  return unlessUnsaidRange(reading, unlabelled);
}

/** Without headings, a row is entries, with a date and a reason in any order. */
function readLoosely({ cells, comment }: Row, order: DayOrder | null): Reading {
  const isDay = (text: string): boolean =>
    text.length <= 30 && !isEntry(text) && dayInCell(text, order) !== null;
  const [, leadingDay = '', plain = ''] = /^(?:(\d{4}-\d\d-\d\d) +)?(.*)/s.exec(cells[0] ?? '') ?? [];
  // A netmask in a cell of its own belongs to the address before it.
  const masked = cells.join('\0').replace(/\0(?=255\.\d+\.\d+\.\d+(\0|$))/, '/');
  const filled = cells.length === 1 ? [plain] : masked.split('\0').filter(Boolean);
  const parts = filled.map(splitEntries);
  // A mailbox beside a domain is that of whoever asked.
  const lead = [/^[^@]+$/, /./]
    .map((kind) => parts.findIndex(([[first]]) => first && kind.test(first)))
    .find((at) => at >= 0);
  if (lead === undefined)
    return `${quote(cells.join(' '))} does not begin with a domain name, an IP address or a range.`;
  const [entries, after] = parts[lead] as [string[], string];
  const [firstWord = '', ...laterWords] = after.split(' ');
  const rest = isDay(firstWord) ? [leadingDay, firstWord, laterWords.join(' ')] : [leadingDay, after];
  const isList = parts.every(([, words]) => words === '');
  for (const [index, [found, words]] of parts.entries()) {
    const isCommentedOut = filled.slice(0, index).some((cell) => /(^|\s)[#;]/.test(cell));
    const isAlsoEntry = words === '' && !isCommentedOut && (isList || !found.join().includes('@'));
    if (index === lead) continue;
    if (isAlsoEntry) entries.push(...found);
    else rest.push(filled[index] as string);
  }
  const [day, scope] = [rest.find(isDay), rest.find((cell) => /^(subtree|hosts)$/i.test(cell))];
  const reason = [...rest.filter((cell) => cell !== day && cell !== scope), comment]
    .filter(Boolean)
    .join(', ');
  return unlessUnsaidRange({ entries, reason: reason.replace(/^#\s+/, ''), day, scope }, laterWords);
}

function requestedOn(cell: string, line: number, order: DayOrder | null): string {
  const day = dayInCell(cell, order);
  if (day && day !== 'ambiguous') return day;
  const cause = day
    ? `in the date ${quote(cell)}, the day or the month could come first`
    : `${quote(cell)} is not a date`;
  throw lineProblem(line, `${cause}. Write dates as 2026-12-31.`);
}
