import { isDay } from '../../shared/basics/days';

export type DayOrder = 'day-first' | 'month-first';

const YEAR_FIRST = /^(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[T ].*)?$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?: .*)?$/;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const SPREADSHEET_EPOCH_MS = Date.UTC(1899, 11, 30);

function dayFrom(year: string, month: string | number, day: string): string | null {
  const text = `${year.padStart(4, '20')}-${String(month).padStart(2, '0')}-${day.padStart(2, '0')}`;
  return isDay(text) ? text : null;
}

/** A column such as 01/02/2026 can be read only if one of its dates shows which comes first. */
export function orderShownBy(cells: readonly string[]): DayOrder | null {
  const parts = cells.map((cell) => YEAR_LAST.exec(cell)).filter((found) => found !== null);
  const isDayFirst = parts.some(([, first, mark]) => Number(first) > 12 || mark === '.');
  const isMonthFirst = parts.some(([, , , second]) => Number(second) > 12);
  return isDayFirst === isMonthFirst ? null : isDayFirst ? 'day-first' : 'month-first';
}

/** A day as spreadsheets rewrite it, as YYYY-MM-DD; `ambiguous` if it needs an order; null if it is none. */
export function dayIn(cell: string, order: DayOrder | null): string | null {
  if (/^[3-6]\d{4}(\.\d+)?$/.test(cell))
    return new Date(SPREADSHEET_EPOCH_MS + parseInt(cell) * 86_400_000).toISOString().slice(0, 10);
  const [, year, month = '', day = ''] = YEAR_FIRST.exec(cell) ?? [];
  if (year) return dayFrom(year, month, day);
  const [, first, , second = '', lastYear = ''] = YEAR_LAST.exec(cell) ?? [];
  if (first) {
    if (!order && Number(first) !== Number(second)) return 'ambiguous';
    return order === 'month-first' ? dayFrom(lastYear, first, second) : dayFrom(lastYear, second, first);
  }
  const named = MONTHS.findIndex((name) => new RegExp(`\\b${name}`, 'i').test(cell));
  const [dayOfMonth, namedYear] = cell.match(/\d+/g) ?? [];
  return named >= 0 && dayOfMonth && namedYear ? dayFrom(namedYear, named + 1, dayOfMonth) : null;
}
