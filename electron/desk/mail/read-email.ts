import { dayOf, today } from '../../../shared/basics/days';
import { badInput } from '../../../shared/basics/errors';
import { formatBytes } from '../../../shared/basics/format';
import { MAX_EMAIL_BYTES, type CaseProposal } from '../../../shared/desk/cases';
import { orderShownBy, readDate, writtenDay } from '../written-dates';
import { MAX_MESSAGE_LENGTH, openMail, wholeText, type Heading, type Mail } from './mail-file';

/** As mail programs label them in English, German, French, Spanish, Italian, Dutch and Portuguese. */
const LABELS = {
  from: /^(from|von|de|da|van)$/,
  replyTo: /^(reply-to|antwort an|répondre à|responder a)$/,
  to: /^(to|an|à|a|para|pour|aan)$/,
  subject: /^(subject|betreff|objet|sujet|asunto|oggetto|onderwerp|assunto)$/,
  date: /^(date|sent|datum|gesendet|envoyé|fecha|enviado( el| em)?|data|inviato|verzonden)$/,
  other: /^(cc|bcc|kopie|importance|attachments)$/,
};
type Fields = Partial<Record<keyof typeof LABELS, string>>;

/** `end` is the number of the line after it. */
type WrittenHeading = Heading & { start: number; end: number };

const ADDRESS = /[^\s<>[\]():"@]{1,64}@[^\s<>[\](),;"@]{1,253}/;
const LONGEST_LINE = 1_000;

const addressIn = (text = ''): string | null =>
  ADDRESS.exec(/<([^<>]*@[^<>]*)>/.exec(text)?.[1] ?? text)?.[0] ?? null;

function fieldIn(line: string): [keyof Fields, string] | null {
  const [, label = '', value = ''] = /^\*?([\p{L} -]{1,12}?)\s?:\*?\s*(.*)/u.exec(line) ?? [];
  const found = Object.entries(LABELS).find(([, pattern]) => pattern.test(label.toLowerCase()));
  return found ? [found[0] as keyof Fields, value] : null;
}

function headingAt(lines: readonly string[], start: number): WrittenHeading | null {
  const fields: Fields = {};
  let end = start;
  for (const [index, line] of lines.slice(start, start + 16).entries()) {
    // A long list of recipients is folded after a comma.
    if (
      index > 0 &&
      (line === '' || (/[,;]$/.test(lines[start + index - 1] ?? '') && line.includes('@') && !fieldIn(line)))
    )
      continue;
    const field = fieldIn(line);
    if (!field || field[0] in fields) break;
    fields[field[0]] = field[1];
    end = start + index + 1;
  }
  const [first = '', second = ''] = lines.slice(start, start + 2);
  // Webmail shows the sender and the time with no labels.
  if (start < 4 && end === start && /^[^<>:]{0,80}<\S+@\S+>$/.test(first) && /\d:\d\d/.test(second))
    return { sender: addressIn(first), subject: '', dates: [second], start, end: start + 2 };
  if (!(start === 0 ? (fields.from ?? fields.subject) : fields.from && Object.keys(fields).length > 1))
    return null;
  const sender = addressIn(fields.replyTo) ?? addressIn(fields.from);
  return { sender, subject: fields.subject ?? '', dates: fields.date ? [fields.date] : [], start, end };
}

/** The headings that mail programs wrote into a text, as when an email is pasted or forwarded. */
function headingsIn(text: string): WrittenHeading[] {
  const lines = text.split('\n').map((line) =>
    line
      .slice(0, LONGEST_LINE)
      .replace(/^[> ]+/, '')
      .trim()
      .normalize(),
  );
  const headings: WrittenHeading[] = [];
  for (let index = 0; index < lines.length;) {
    const heading = headingAt(lines, index);
    if (heading) headings.push(heading);
    index = heading?.end ?? index + 1;
  }
  return headings;
}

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
): Promise<Omit<CaseProposal, 'kind' | 'domains'>> {
  if (source.length > MAX_EMAIL_BYTES)
    throw badInput(`The email is over the limit of ${formatBytes(MAX_EMAIL_BYTES)}.`);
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
  if (message === '' && outer.subject === '') throw badInput('The email is empty.');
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
