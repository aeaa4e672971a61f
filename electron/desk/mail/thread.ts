import EmailReplyParser from 'email-reply-parser';
import { NO_HEADING, type Heading, type Mail } from './mail-file';

/** One person's words within an email. */
export interface Message extends Heading {
  /** A forward is passed on to be read. A quote is what a reply answers. */
  role: 'email' | 'forward' | 'quote';
  body: string[];
  /** From the closing or the signature on. */
  footer: string[];
  /** How many lines at the top of pasted text were its heading. */
  headingLines?: number;
}

interface Line {
  /** How many times it is quoted. */
  depth: number;
  text: string;
}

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

const FORWARD_MARK =
  /forwarded|weitergeleitet|transféré|réexpédié|reenviado|inoltrato|doorgestuurd|encaminhada/i;
const FORWARD_SUBJECT = /^(\[.{1,20}\] *)?(fwd?|wg|tr|rv|enc) ?:/i;
const ADDRESS = /[^\s<>[\]():"@]{1,64}@[^\s<>[\](),;"@]{1,253}/g;
/** These two add to the library's: a closing of a few words, and a time with an address in any language. */
const CLOSING =
  /^([\p{L}&]+ ){0,3}(regards|thanks|thank you|sincerely|faithfully|best|gr[uü](ß|ss)en?|groet(en)?|saludos|saluti)[,.!]?$/iu;
const ATTRIBUTION = /\d:\d\d.*<\S+@\S+>.{0,20}:$/;
/** The library's patterns take time that grows steeply with a line's length. */
const LONGEST_MARK = 200;
export const MOST_LINES = 3_000;

const addressesIn = (text = ''): string[] => text.match(ADDRESS) ?? [];

function markOf(line: string): 'signature' | 'attribution' | null {
  if (line.length > LONGEST_MARK) return null;
  if (CLOSING.test(line)) return 'signature';
  if (ATTRIBUTION.test(line)) return 'attribution';
  const [, fragment] = new EmailReplyParser().read(`Words\n\n${line}\n\nWords`).getFragments();
  return fragment?.isSignature() ? 'signature' : fragment?.isQuoted() ? 'attribution' : null;
}

function fieldIn({ text }: Line): [keyof Fields, string] | null {
  const [, label = '', value = ''] = /^\*?([\p{L} -]{1,12}?)\s?:\*?\s*(.*)/u.exec(text.trim()) ?? [];
  const found = Object.entries(LABELS).find(([, pattern]) => pattern.test(label.toLowerCase()));
  return found ? [found[0] as keyof Fields, value] : null;
}

/** The heading that a mail program wrote here, and how many lines it takes. */
function headingAt(lines: readonly Line[], start: number): { heading: Heading; length: number } | null {
  const fields: Fields = {};
  let length = 0;
  for (const [index, line] of lines.slice(start, start + 16).entries()) {
    if (line.text.trim() === '') continue;
    const field = fieldIn(line);
    if (!field || field[0] in fields) break;
    fields[field[0]] = field[1];
    length = index + 1;
  }
  const [first = '', second = ''] = lines.slice(start, start + 2).map(({ text }) => text.trim());
  // Webmail shows the sender and the time with no labels.
  if (start < 4 && length === 0 && /^[^<>:]{0,80}<\S+@\S+>$/.test(first) && /\d:\d\d/.test(second))
    return { heading: { ...NO_HEADING, sender: addressesIn(first)[0] ?? null, dates: [second] }, length: 2 };
  const isHeading =
    start === 0 ? (fields.from ?? fields.subject) : fields.from && Object.keys(fields).length > 1;
  if (!isHeading) return null;
  const heading = {
    sender: [...addressesIn(fields.replyTo), ...addressesIn(fields.from)][0] ?? null,
    recipients: addressesIn(fields.to),
    subject: fields.subject ?? '',
    dates: fields.date ? [fields.date] : [],
  };
  return { heading, length };
}

/** "On Monday, someone wrote:", which a mail program may have wrapped. */
function attributionAt(lines: readonly Line[], start: number): { heading: Heading; length: number } | null {
  const [first = '', second = ''] = lines.slice(start, start + 2).map(({ text }) => text.trim());
  const forms = [first, `${first} ${second}`];
  const length = 1 + forms.findIndex((form) => /[:-]$/.test(form) && markOf(form) === 'attribution');
  if (length === 0 || (length === 2 && markOf(second))) return null;
  const words = forms[length - 1] ?? '';
  return { heading: { ...NO_HEADING, sender: addressesIn(words)[0] ?? null, dates: [words] }, length };
}

/** The email's own words first, then what it forwards and quotes, in order. */
export function messagesOf(mail: Mail, role: Message['role'] = 'email'): Message[] {
  const lines = mail.text.split('\n', MOST_LINES).map((line): Line => {
    const marks = /^(?: {0,3}>)* ?/.exec(line)?.[0] ?? '';
    const text = line.slice(marks.length);
    // Labels and closings are matched with their accents composed. Composing a long run of accents is slow.
    return { depth: marks.split('>').length - 1, text: text.length > LONGEST_MARK ? text : text.normalize() };
  });
  const own: Message = { ...mail, role, body: [], footer: [] };
  const messages = [own];
  let open = [{ message: own, depth: 0 }];
  const begin = (heading: Heading, depth: number, parent: Message): void => {
    const said = [...parent.body, ...parent.footer].findLast((text) => text.trim()) ?? '';
    const isForward =
      FORWARD_MARK.test(said) ||
      FORWARD_SUBJECT.test(parent.subject) ||
      // A contact form writes its sender's heading into the body.
      (isBlank(parent) &&
        (parent.role === 'forward' || (parent.sender !== null && heading.sender === parent.sender)));
    const message: Message = {
      ...heading,
      role: isForward && parent.role !== 'quote' ? 'forward' : 'quote',
      body: [],
      footer: [],
    };
    messages.push(message);
    open.push({ message, depth });
  };

  for (let index = 0; index < lines.length; index++) {
    const { depth, text } = lines[index] as Line;
    const isEmpty = text.trim() === '';
    if (!isEmpty) open = open.filter((each) => each.depth <= depth);
    const current = open.at(-1) ?? { message: own, depth: 0 };
    const labelled = isEmpty ? null : headingAt(lines, index);
    const start = isEmpty ? null : (labelled ?? attributionAt(lines, index));
    if (start) {
      index += start.length - 1;
      const { message } = current;
      // Pasted text begins with its own heading, and "Original Message" has one below it.
      if (labelled && !message.sender && !message.subject && isBlank(message))
        Object.assign(message, start.heading, { headingLines: index + 1 });
      else
        begin(
          start.heading,
          lines.slice(index + 1).find((line) => line.text.trim())?.depth ?? depth,
          message,
        );
      continue;
    }
    if (!isEmpty && depth > current.depth) begin(NO_HEADING, depth, current.message);
    const { body, footer } = open.at(-1)?.message ?? own;
    (footer.length > 0 || (body.length > 0 && markOf(text.trim()) === 'signature') ? footer : body).push(
      text,
    );
  }
  return [...messages, ...mail.enclosed.flatMap((enclosed) => messagesOf(enclosed, 'forward'))];
}

const isBlank = ({ body, footer }: Message): boolean =>
  [...body, ...footer].every((text) => text.trim() === '');
