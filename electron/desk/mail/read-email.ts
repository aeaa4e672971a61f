import { dayOf, today } from '../../../shared/basics/days';
import { Problem } from '../../../shared/basics/errors';
import { formatBytes } from '../../../shared/basics/format';
import { MAX_EMAIL_BYTES, type ReadEmail } from '../../../shared/desk/cases';
import { orderShownBy, readDate, writtenDay } from '../written-dates';
import { headingsIn } from './headings';
import { MAX_MESSAGE_LENGTH, openMail, wholeText, type Heading, type Mail } from './mail-file';

const CUT_MARK = '\n[The rest of the email was too long to keep.]';
/** A mail program's rule, such as "----- Forwarded message -----". Any other text above a heading makes it a quote's. */
const isRule = (line: string): boolean => /^\s*([-_=]{3}.*|begin forwarded message:)?$/i.test(line);

function headingsWithin({ text, enclosed }: Mail): Heading[] {
  return [...headingsIn(text), ...enclosed.flatMap((mail) => [mail, ...headingsWithin(mail)])];
}

/** Reads the text, the sender and the date of an .eml file or of pasted text. What it asks for is left to a person. */
export async function readEmail(
  source: Uint8Array,
  isOwnAddress: (address: string) => boolean,
): Promise<ReadEmail> {
  if (source.length > MAX_EMAIL_BYTES)
    throw new Problem('bad-input', `The email is over the limit of ${formatBytes(MAX_EMAIL_BYTES)}.`);
  const mail = await openMail(source);
  const [first] = mail.sender || mail.subject ? [] : headingsIn(mail.text);
  const pasted = first && mail.text.split('\n', first.start).every(isRule) ? first : null;
  const outer = pasted ?? mail;
  const text = mail.text
    .split('\n')
    .filter((_, index) => !pasted || index < pasted.start || index >= pasted.end)
    .join('\n')
    .trim();
  const whole = wholeText({ ...mail, text });
  const isPartial = Math.max(whole.length, mail.text.length) > MAX_MESSAGE_LENGTH;
  const message = isPartial ? whole.slice(0, MAX_MESSAGE_LENGTH - CUT_MARK.length) + CUT_MARK : whole;
  if (message === '' && outer.subject === '') throw new Problem('bad-input', 'The email is empty.');
  // What a colleague passes on is answered to whoever wrote it.
  const isPassedOn = outer.sender !== null && isOwnAddress(outer.sender);
  const requester = isPassedOn
    ? headingsWithin(mail).find(({ sender }) => sender && !isOwnAddress(sender))
    : outer;
  const day = [...(requester?.dates ?? []), ...outer.dates].map(dayOfMail).find(Boolean);
  return {
    sender: requester?.sender ?? null,
    subject: (requester?.subject || outer.subject).replace(/\s+/g, ' ').slice(0, 300),
    message,
    receivedOn: day ?? today(),
    isDated: Boolean(day),
    isPartial,
  };
}

/** The day of a date as a mail program wrote it. Null if it is unreadable, ambiguous or in the future. */
function dayOfMail(written: string): string | null {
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
