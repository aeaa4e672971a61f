// chrono-node reads every date. This file only decides when a reading is certain.
import { de, en, es, fr, it, nl, pt, type ParsedComponents, type ParsedResult } from 'chrono-node';
import { isDay } from '../../shared/basics/days';

export type DayOrder = 'day-first' | 'month-first';

export interface WrittenDate {
  start: ParsedComponents;
  /** Whether the text begins with it. */
  isFirst: boolean;
  /** The rest of the text. */
  unread: string;
}

/** Such as 01/02/2026. */
const DIGITS_ONLY = /(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)\b/;
const SPREADSHEET_EPOCH_MS = Date.UTC(1899, 11, 30);

/** A column of dates such as 01/02/2026 can be read only if one of them shows which number comes first. */
export function orderShownBy(texts: readonly string[]): DayOrder | null {
  const parts = texts.map((text) => DIGITS_ONLY.exec(text)).filter((found) => found !== null);
  const isDayFirst = parts.some(([, first, mark]) => Number(first) > 12 || mark === '.');
  const isMonthFirst = parts.some(([, , , second]) => Number(second) > 12);
  return isDayFirst === isMonthFirst ? null : isDayFirst ? 'day-first' : 'month-first';
}

/** The most complete date in a text, in any of seven languages. It has a day and a month, and may lack a year. */
export function readDate(written: string, order = orderShownBy([written])): WrittenDate | 'ambiguous' | null {
  const text = written
    .slice(0, 200)
    .replace(/\s+/g, ' ')
    .replace(/^(\d{4})(\d\d)(\d\d)(?=T|$)/, '$1-$2-$3')
    .replace(/T(\d\d)(\d\d)(\d\d)/, 'T$1:$2:$3')
    .replace(DIGITS_ONLY, (date) => date.replaceAll(' ', '').replace(/[.-]/g, '/'));
  const [isDigitsOnly, first, , second] = DIGITS_ONLY.exec(text) ?? [];
  if (isDigitsOnly && !order && Number(first) !== Number(second)) return 'ambiguous';
  const languages = isDigitsOnly
    ? [order === 'month-first' ? en.strict : en.GB]
    : [en, de, fr, es, it, nl, pt];
  let best = null as ParsedResult | null;
  const completeness = ({ start, text }: ParsedResult): number =>
    1_000 * Number(start.isCertain('year')) + text.length;
  for (const language of languages) {
    if (best?.text === text) break;
    const dates = language
      .parse(text)
      .filter(({ start }) => start.isCertain('day') && start.isCertain('month'));
    for (const date of dates) if (!best || completeness(date) > completeness(best)) best = date;
  }
  return best && { start: best.start, isFirst: best.index === 0, unread: text.replace(best.text, '') };
}

/** The calendar day as it was written, whatever the time zone. */
export function writtenDay({ start }: WrittenDate): string {
  return (['year', 'month', 'day'] as const)
    .map((part) => String(start.get(part)).padStart(2, '0'))
    .join('-');
}

/** A cell's day as YYYY-MM-DD. It is `ambiguous` if it needs an order, and null if the cell is not a full date. */
export function dayInCell(cell: string, order: DayOrder | null): string | null {
  if (isDay(cell)) return cell;
  // A spreadsheet stores a date as a number of days.
  if (/^[3-6]\d{4}(\.\d+)?$/.test(cell))
    return new Date(SPREADSHEET_EPOCH_MS + parseInt(cell) * 86_400_000).toISOString().slice(0, 10);
  const date = /\d\d/.test(cell) ? readDate(cell, order) : null;
  if (!date || date === 'ambiguous') return date;
  return date.start.isCertain('year') && date.isFirst ? writtenDay(date) : null;
}
