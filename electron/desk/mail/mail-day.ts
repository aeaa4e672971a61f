import { de, en, es, fr, it, nl, pt, type ParsedComponents } from 'chrono-node';
import { dayOf, today } from '../../../shared/basics/days';
import { dayIn, orderShownBy } from '../spreadsheet-days';

const ALL_DIGITS = /(?<![\d-])\d\d?([./-])\d\d?\1(?:\d{4}|\d\d)\b/;

function dayOfParts(parts: ParsedComponents): string | null {
  if (!parts.isCertain('day') || !parts.isCertain('month')) return null;
  if (parts.isCertain('timezoneOffset')) return dayOf(parts.date());
  const day = dayOf(parts.date());
  // Webmail leaves out the year of a recent email.
  return parts.isCertain('year') || day <= today() ? day : `${Number(day.slice(0, 4)) - 1}${day.slice(4)}`;
}

/** The day of a date as a mail program wrote it. Null if it is unreadable, ambiguous or still to come. */
export function dayOfMail(written: string): string | null {
  const text = written.slice(0, 200).replace(/\s+/g, ' ');
  const digits = ALL_DIGITS.exec(text)?.[0];
  const readings = (): (string | null)[] =>
    [en, de, fr, es, it, nl, pt]
      .flatMap((language) => language.parse(text))
      .sort(
        (a, b) =>
          Number(b.start.isCertain('year')) - Number(a.start.isCertain('year')) ||
          b.text.length - a.text.length,
      )
      .map(({ start }) => dayOfParts(start));
  // Only the American order goes with AM and PM.
  const order = digits && (orderShownBy([digits]) ?? (/\d ?[AP]M\b/.test(text) ? 'month-first' : null));
  const day = digits ? dayIn(digits, order || null) : readings().find(Boolean);
  return day && day !== 'ambiguous' && day <= today() ? day : null;
}
