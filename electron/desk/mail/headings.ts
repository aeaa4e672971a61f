import type { Heading } from './mail-file';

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
export type WrittenHeading = Heading & { start: number; end: number };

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
export function headingsIn(text: string): WrittenHeading[] {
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
