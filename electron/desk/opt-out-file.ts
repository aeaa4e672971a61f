import { Problem } from '../../shared/basics/errors';
import { formatBytes, formatCount, quote } from '../../shared/basics/format';
import { MAX_OPT_OUT_BATCH, MAX_OPT_OUT_FILE_BYTES, type OptOutRequest } from '../../shared/desk/opt-outs';
import { networksIn } from '../base/networks';
import { isPublicSuffix } from '../base/public-suffix';
import { NAME_LABELS, columnLabelled, isTotalRow, looksLikeName } from '../lists/cells';
import { lineProblem, type Row } from '../lists/table';
import { openText } from '../lists/text-table';
import { dayInCell, orderShownBy, type DayOrder } from './written-dates';
import { nameInRequest } from './typed-names';

const LABELS = {
  name: [
    ...NAME_LABELS,
    /^(domain|(web ?)?site|host|url)s? to \w+( out)?$/,
    /^(e ?mail( address)?|opt outs?|entry)$/,
  ],
  network: [/^(ip( address| range)?|cidr|network|range|prefix)(e?s)?$/],
  reason: [/^(reason|notes?|comments?|why|grund|motif)$/],
  day: [/^(requested( ?on)?|date|day|datum|since|when|added( on)?|.* date|date .*)$/],
  scope: [/^(scope|covers)$/],
};

type Columns = Record<keyof typeof LABELS, number | null>;

const isName = (cell: string): boolean => looksLikeName(nameInRequest(cell)) || isNetwork(cell);
const wordsIn = (cell: string): string[] => cell.split(/[\s,;]+/).filter(Boolean);
const isList = (cell: string): boolean => wordsIn(cell).length > 1 && wordsIn(cell).every(isName);
const isNetwork = (cell: string): boolean => networksIn(cell.trim()).length > 0;
const withRangesJoined = (cells: string[]): string[] =>
  cells
    .join(' ')
    .replace(/(?<=\d) ([-–/]) (?=\d)/g, '$1')
    .split(' ');
const isWholeSuffix = (entry: string, scope = ''): boolean =>
  entry.startsWith('*.') || (/^subtree$/i.test(scope) && isPublicSuffix(nameInRequest(entry)));

/** Reads an export, or a list that someone kept by hand or in a spreadsheet. */
export async function readOptOutFile(saved: Buffer): Promise<OptOutRequest[]> {
  const tooLarge = new Problem(
    'bad-input',
    `An opt-out file can have up to ${formatCount(MAX_OPT_OUT_BATCH)} rows and ${formatBytes(MAX_OPT_OUT_FILE_BYTES)}.`,
  );
  if (saved.length > MAX_OPT_OUT_FILE_BYTES) throw tooLarge;
  const { separator, forEachRow } = await openText(saved, isName);
  const rows: Row[] = [];
  await forEachRow((row) => {
    if (
      rows.push(separator === ' ' ? { ...row, cells: withRangesJoined(row.cells) } : row) > MAX_OPT_OUT_BATCH
    )
      throw tooLarge;
  });
  const unreadable = rows.find(({ cells }) =>
    cells.some((cell) => cell.includes('\uFFFD') || cell.includes('\0')),
  );
  if (unreadable) throw lineProblem(unreadable.line, 'this is not UTF-8 text. Save the file as "CSV UTF-8".');

  const firstName = rows.findIndex(({ cells }) => cells.some((cell) => isName(cell) || isList(cell)));
  if (firstName < 0) throw new Problem('bad-input', 'The file holds no domain name, IP address or range.');
  const header = rows.slice(0, firstName + 5).findLast(isHeader);
  const order = orderShownBy(
    rows.flatMap(({ cells }) => cells.filter((cell) => /^\d/.test(cell) && !isName(cell))),
  );
  if (!header) return rows.slice(firstName).flatMap((row) => fromLooseRow(row, separator, order));

  const columns = Object.fromEntries(
    Object.entries(LABELS).map(([key, labels]) => [key, columnLabelled(header.cells, labels)]),
  ) as Columns;
  const isData = (row: Row): boolean =>
    !isHeader(row) &&
    (row.line > header.line || isName(row.cells[columns.name ?? columns.network ?? 0] ?? ''));
  return rows.filter(isData).flatMap((row) => fromLabelledRow(row, columns, order));
}

function isHeader({ cells }: Row): boolean {
  return !cells.some(isName) && columnLabelled(cells, [...LABELS.name, ...LABELS.network]) !== null;
}

function requestedOn(cell: string, line: number, order: DayOrder | null): string | undefined {
  const day = dayInCell(cell, order);
  if (day === 'ambiguous')
    throw lineProblem(
      line,
      `in the date ${quote(cell)}, the day or the month could come first. Write dates as 2026-12-31.`,
    );
  return day ?? undefined;
}

/** An export puts an apostrophe before a cell that a spreadsheet would take for a formula. */
function unguarded(cell: string): string {
  return cell.replace(/^'(?=[=+\-@＝＋－＠])/, '');
}

function fromLabelledRow({ line, cells }: Row, columns: Columns, order: DayOrder | null): OptOutRequest[] {
  const cell = (key: keyof Columns): string => unguarded(cells[columns[key] ?? -1] ?? '');
  const named = [cell('name'), cell('network')].filter(Boolean);
  if (named.length === 0) return [{ entry: '', line }];
  if (isTotalRow([cell('name')])) return [{ entry: cell('name') }];
  const day = requestedOn(cell('day'), line, order);
  if (cell('day') !== '' && !day)
    throw lineProblem(line, `${quote(cell('day'))} is not a date. Write dates as 2026-12-31.`);
  return named
    .flatMap((text) => (isList(text) ? wordsIn(text) : text))
    .map((entry) => ({
      entry,
      reason: cell('reason'),
      requestedOn: day,
      wholeSuffix: isWholeSuffix(entry, cell('scope')),
    }));
}

/** Without a header, a row is several names, or one name with a date and a reason in any order. */
function fromLooseRow({ line, cells }: Row, separator: string, order: DayOrder | null): OptOutRequest[] {
  const filled = cells.filter(Boolean).map(unguarded);
  const request = (entry: string): OptOutRequest => ({ entry, wholeSuffix: entry.startsWith('*.') });
  const listed = filled.flatMap(wordsIn);
  if (listed.every(isName)) return listed.map(request);
  // A mailbox beside a domain is that of whoever asked.
  const entry = filled.find((cell) => isName(cell) && !cell.includes('@')) ?? filled.find(isName);
  if (entry === undefined) return [request(filled.join(separator))];
  const entries = [
    entry,
    ...filled.filter(
      (cell) =>
        cell !== entry && (isNetwork(cell) || (isNetwork(entry) && isName(cell) && !cell.includes('@'))),
    ),
  ];
  const rest = filled.filter((cell) => !entries.includes(cell));
  const dayCell = rest.find((cell) => cell.length <= 30 && dayInCell(cell, order) !== null);
  const scope = rest.find((cell) => /^(subtree|hosts)$/i.test(cell));
  const reason = rest
    .filter((cell) => cell !== dayCell && cell !== scope)
    .join(separator === ' ' ? ' ' : ', ')
    .replace(/^#\s*/, '');
  const day = dayCell && requestedOn(dayCell, line, order);
  return entries.map((each) => ({
    entry: each,
    wholeSuffix: isWholeSuffix(each, scope),
    reason,
    requestedOn: day,
  }));
}
