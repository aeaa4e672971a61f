import { dayOf, today } from '../../../shared/basics/days';
import { orderShownBy, readDate, writtenDay } from '../written-dates';

/** The day of a date as a mail program wrote it. Null if it is unreadable, ambiguous or in the future. */
export function dayOfMail(written: string): string | null {
  // Only the American order is used with AM and PM.
  const date = readDate(
    written,
    orderShownBy([written]) ?? (/\d\s?[AP]M\b/.test(written) ? 'month-first' : null),
  );
  if (!date || date === 'ambiguous') return null;
  const day = date.start.isCertain('timezoneOffset') ? dayOf(date.start.date()) : writtenDay(date);
  if (day <= today()) return day;
  // Webmail leaves out the year of a recent email.
  return date.start.isCertain('year') ? null : `${Number(day.slice(0, 4)) - 1}${day.slice(4)}`;
}
