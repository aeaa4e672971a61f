import { isUtf8 } from 'node:buffer';
import { htmlToText } from 'html-to-text';
import PostalMime, { type Address, type Attachment } from 'postal-mime';
import { badInput } from '../../../shared/basics/errors';
import { textOf } from '../../../shared/basics/text';
import { asUtf8 } from '../../base/utf8';

export interface Heading {
  /** Where an answer should go. */
  sender: string | null;
  subject: string;
  /** As written, the most trusted first. */
  dates: string[];
}

export interface Mail extends Heading {
  text: string;
  /** `text` is null for one that is not text. */
  attachments: { name: string; text: string | null }[];
  /** The emails that are attached to it. */
  enclosed: Mail[];
}

export const MAX_MESSAGE_LENGTH = 100_000;
const NO_HEADING: Heading = { sender: null, subject: '', dates: [] };

const MOST_ENCLOSURES = 3;
const MOST_ATTACHMENTS = 20;
const MIME_HEADER = /^(?:mime-version|content-type|received|message-id|content-transfer-encoding):/im;
const HEADER_LINES = /^(?:(?:[\w-]+:|[ \t]|From ).*\r?\n)*/;

const MBOX_SEPARATOR = /^From \S+ .*\d{4}.*\r?\n[\w-]+:/gm;
const MOST_LINES_BEFORE = 3;

/** From an .eml file, or from pasted text, which is all body. */
export async function openMail(saved: Uint8Array): Promise<Mail> {
  const source = asUtf8(Buffer.from(saved));
  const mime = mimeIn(source);
  const mail = mime
    ? await parsed(mime, 0)
    : { ...NO_HEADING, text: tidied(textOf(source)), attachments: [], enclosed: [] };
  if (mail.text.includes('\0'))
    throw badInput('This is not an email in text form. Save it as .eml, or paste its text.');
  // Any guess at its alphabet could turn a name into another site's.
  if (!isUtf8(source) && !(mime && /charset=/i.test(source.toString('latin1'))))
    throw badInput(
      'The email is not UTF-8, and does not say what it is. Save it as UTF-8, or paste its text.',
    );
  return mail;
}

/** The email in a file, less what a mail program or a person has put around it. Null for text that is no such file. */
function mimeIn(source: Buffer): Buffer | null {
  const saved = source.toString('latin1', source[0] === 0xef ? 3 : 0);
  // Apple Mail puts the email's length before it, and its own notes after it.
  const [count = '', length] = /^(\d+) *\n/.exec(saved) ?? [];
  const whole =
    length && saved.includes('<plist') ? saved.slice(count.length, count.length + Number(length)) : saved;
  const lines = whole.includes('\n') ? whole : whole.replaceAll('\r', '\n');
  const start =
    new RegExp(`^(?:.*\\r?\\n){0,${MOST_LINES_BEFORE}}?(?=[\\w-]+:|From )`).exec(lines)?.[0].length ?? 0;
  const head = HEADER_LINES.exec(lines.slice(start, start + 64 * 1024))?.[0] ?? '';
  if (!MIME_HEADER.test(head) || !/^(from|subject|mime-version|content-transfer-encoding):/im.test(head))
    return null;
  const mails = head.startsWith('From ') ? (lines.match(MBOX_SEPARATOR)?.length ?? 1) : 1;
  if (mails > 1)
    throw badInput(
      `This is an mbox file with ${mails} emails, and a case is for one. Save each as its own .eml file.`,
    );
  return Buffer.from(lines.slice(start), 'latin1');
}

/** One character more than is kept shows that there was more. */
const tidied = (text: string): string =>
  text
    .trim()
    .replace(/\r\n?/g, '\n')
    .slice(0, MAX_MESSAGE_LENGTH + 1);

const addressesOf = (parties: readonly (Address | undefined)[] = []): string[] =>
  parties.flatMap((party) => party?.address ?? []).filter((address) => /^[^\s@]+@[^\s@]+$/.test(address));

async function parsed(source: Uint8Array, depth: number): Promise<Mail> {
  const email = await PostalMime.parse(source, { forceRfc822Attachments: true }).catch(() => {
    throw badInput('The file cannot be read as an email. Paste its text instead.');
  });
  const header = (name: string): string[] =>
    email.headers.flatMap(({ key, value }) => (key === name ? value : []));
  const files = email.attachments.filter(({ related }) => !related).slice(0, MOST_ATTACHMENTS);
  const isMail = ({ mimeType, filename }: Attachment): boolean =>
    depth < MOST_ENCLOSURES && (mimeType === 'message/rfc822' || /\.eml$/i.test(filename ?? ''));
  const [plain, rich] = [tidied(email.text ?? ''), tidied(textOfHtml(email.html ?? ''))];
  return {
    sender: addressesOf([...(email.replyTo ?? []), email.from])[0] ?? null,
    subject: email.subject ?? '',
    dates: [...header('date'), ...header('received').map((hop) => hop.slice(hop.lastIndexOf(';') + 1))],
    text: fullerOf(plain, rich),
    attachments: files.filter((file) => !isMail(file)).map(readAttachment),
    enclosed: await Promise.all(files.filter(isMail).map((file) => parsed(bytesOf(file), depth + 1))),
  };
}

/** Either part can be a stub, or lack the links. If each has words of its own, both are kept. */
function fullerOf(plain: string, rich: string): string {
  if (hasEveryWordOf(plain, rich)) return plain || rich;
  return hasEveryWordOf(rich, plain) ? rich : `${plain}\n\n[The HTML version]\n${rich}`;
}

function hasEveryWordOf(plain: string, rich: string): boolean {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const known = new Set(wordsOf(plain));
  return wordsOf(rich).every((word) => known.has(word));
}

const bytesOf = ({ content }: Attachment): Buffer =>
  typeof content === 'string' ? Buffer.from(content) : Buffer.from(new Uint8Array(content));

function readAttachment(file: Attachment): Mail['attachments'][number] {
  const text = textOf(bytesOf(file).subarray(0, 4 * MAX_MESSAGE_LENGTH));
  const isText = !/^(image|audio|video)\/|pdf|signature/.test(file.mimeType) && !text.includes('\0');
  return {
    name: file.filename ?? file.mimeType,
    text: isText ? tidied(file.mimeType === 'text/html' ? textOfHtml(text) : text) : null,
  };
}

function textOfHtml(markup: string): string {
  return htmlToText(markup.slice(0, 4 * MAX_MESSAGE_LENGTH), {
    // A wrapped line would break a quoted signature.
    wordwrap: false,
    limits: { maxDepth: 100 },
    selectors: [
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true, linkBrackets: ['<', '>'] } },
      { selector: 'img', format: 'skip' },
      { selector: 'tr', format: 'block' },
      { selector: 'td', format: 'inlineSurround', options: { suffix: ' ' } },
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
        selector,
        options: { uppercase: false },
      })),
    ],
  });
}

/** All that it says, for the case to keep. */
export function wholeText({ text, attachments, enclosed }: Mail): string {
  return [
    text,
    ...enclosed.map((mail) =>
      [
        '[Attached email]',
        mail.sender && `From: ${mail.sender}`,
        mail.dates[0] && `Date: ${mail.dates[0]}`,
        `Subject: ${mail.subject}\n`,
        wholeText(mail),
      ]
        .filter(Boolean)
        .join('\n'),
    ),
    ...attachments.map(({ name, text: words }) =>
      words === null ? `[Attached and not read: ${name}]` : `[Attached: ${name}]\n${words}`,
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
