import { htmlToText } from 'html-to-text';
import PostalMime from 'postal-mime';
import { parse } from 'tldts';
import { MAX_EMAIL_BYTES, type CaseDraft, type CaseKind } from '../../shared/cases';
import { dayOf, today } from '../../shared/days';
import { Problem } from '../../shared/errors';
import { formatBytes } from '../../shared/format';
import { isPublicName, normaliseName, withoutWww } from '../census/names';
import { registrableDomain } from '../census/public-suffix';
import { hostOfAddress } from './senders';

export interface EmailContext {
  /** The operator's own hosts, which an email quotes without asking anything for them. */
  ownHosts: readonly string[];
  isStored: (name: string) => boolean;
}

const MAX_MESSAGE_LENGTH = 100_000;
const MOST_DOMAINS = 50;
const HEADER_BLOCK = /^(?:(?:[\w-]+:|[ \t]|From ).*\r?\n)*?(?:from|subject):/i;
const MIME_HEADER = /^(?:mime-version|content-type|received|message-id):/im;
const HOST =
  /(?<![\p{L}\p{N}._-])(@|:\/\/)?((?:[\p{L}\p{N}-]{1,63}\.){1,8}[\p{L}][\p{L}\p{N}-]{1,62})(?![\p{L}\p{N}_-]*@)/gu;
const MAIL_PROVIDER =
  /^(gmail|googlemail|outlook|hotmail|live|yahoo|icloud|me|aol|proton|protonmail|gmx|web|mail|yandex|qq|163|fastmail|zoho)\./;

/** In order of precedence: a removal includes an opt-out, and "stop" outranks a complaint or a question. */
const SIGNS: [CaseKind, RegExp][] = [
  [
    'removal',
    /\b(delete|erase|purge|erasure|removal|gdpr|take down|forgotten)\b|\bremove (?!(us|me|our (site|domain)|\S+\.\S+) from (your|the) (crawl|list|scan))/i,
  ],
  ['identity-spoofing', /spoof|impersonat|pretend|posing as|claim(s|ing)? to be|fake (bot|user.agent)/i],
  ['content-licence', /licen[cs]e|copyright|dmca|infring|republish|train(ing)? (data|an? (ai|model))/i],
  [
    'action-misuse',
    /(submitted|placed|posted|created|filled|made) .{0,30}(form|order|comment|account|purchase|booking)|checkout|unauthori[sz]ed (action|purchase)/i,
  ],
  [
    'opt-out',
    /opt.?out|\b(stop|cease|exclude|unsubscribe|remove)\b|(do not|don.t|never) (crawl|scan|visit|access)/i,
  ],
  ['identity-spoofing', /(was|is) (this|that|it) (really )?(you|your)|really (from )?you/i],
  [
    'rate-limit',
    /rate.?limit|too (many|fast|much|often)|slow down|hammer|flood|overload|requests (per|a) (second|minute)|\b429\b/i,
  ],
];

/** Proposes a case from an .eml file or from pasted text. A person confirms it. */
export async function readEmail(source: Uint8Array, context: EmailContext): Promise<CaseDraft> {
  if (source.length > MAX_EMAIL_BYTES)
    throw new Problem('bad-input', `The email is over the limit of ${formatBytes(MAX_EMAIL_BYTES)}.`);
  const email = await PostalMime.parse(asMessage(source)).catch(() => {
    throw new Problem('bad-input', 'The file cannot be read as an email. Paste its text instead.');
  });
  const message = (email.text ?? textOfHtml(email.html ?? '')).trim().slice(0, MAX_MESSAGE_LENGTH);
  const subject = (email.subject ?? '').replace(/\s+/g, ' ').slice(0, 300);
  if (message === '' && subject === '') throw new Problem('bad-input', 'The email is empty.');
  if (message.includes('\0'))
    throw new Problem('bad-input', 'This is not an email in text form. Save it as .eml, or paste its text.');

  const sender = /^[^\s@]+@[^\s@]+$/.test(email.from?.address ?? '') ? (email.from?.address ?? null) : null;
  // What a reply quotes is our own words.
  const words = `${subject}\n${message.replace(/^>.*$/gm, '')}`;
  const sent = new Date(email.date ?? NaN);
  return {
    kind: SIGNS.find(([, sign]) => sign.test(words))?.[0] ?? 'opt-out',
    domains: domainsIn(words, sender, context),
    sender,
    subject,
    message,
    receivedOn: sent.getTime() < Date.now() ? dayOf(sent) : today(),
  };
}

/** Pasted text has a few headers or none, and no blank line where MIME needs one. */
function asMessage(source: Uint8Array): Uint8Array | string {
  const start = new TextDecoder().decode(source.subarray(0, 64 * 1024)).trimStart();
  const hasHeaders = HEADER_BLOCK.test(start);
  if (hasHeaders && MIME_HEADER.test(start)) return source[0] === 0xef ? source.subarray(3) : source;
  const text = new TextDecoder().decode(source).trimStart();
  const headers = hasHeaders
    ? (/^(?:(?:from|to|cc|subject|date|sent|reply-to):.*(?:\r?\n|$))*/i.exec(text)?.[0] ?? '')
    : '';
  return `Content-Type: text/plain; charset=utf-8\n${headers.trimEnd()}\n\n${text.slice(headers.length)}`;
}

function textOfHtml(markup: string): string {
  return htmlToText(markup.slice(0, 4 * MAX_MESSAGE_LENGTH), {
    // A wrapped line would break a quoted signature.
    wordwrap: false,
    limits: { maxDepth: 100 },
    selectors: [
      // The links of a footer are not what the email is about.
      { selector: 'a', options: { ignoreHref: true } },
      { selector: 'img', format: 'skip' },
      { selector: 'tr', format: 'block' },
      { selector: 'td', format: 'inlineSurround', options: { suffix: ' ' } },
    ],
  });
}

function domainsIn(words: string, sender: string | null, { ownHosts, isStored }: EmailContext): string[] {
  const senderHost = sender ? hostOfAddress(sender) : '';
  const isOthers = (name: string): boolean =>
    isPublicName(name) && !ownHosts.some((own) => registrableDomain(own) === registrableDomain(name));
  const text = words.replaceAll('[.]', '.');
  const named = [...text.matchAll(HOST)].slice(0, 1_000).flatMap(({ 2: found = '', index }) => {
    const before = text.slice(Math.max(0, index - 3), index);
    const host = normaliseName(found);
    const isInUrl = before.endsWith('//') || text.startsWith('://', index);
    // An address names a person, a path names a file, and "site.Thanks" is a missing space.
    if (
      text[index] === '@' ||
      before.endsWith('@') ||
      (before.endsWith('/') && !isInUrl) ||
      /[a-z]\.[A-Z][a-z]+$/.test(found)
    )
      return [];
    const isMeant =
      isInUrl ||
      host.startsWith('www.') ||
      parse(host).isIcann ||
      registrableDomain(host) === registrableDomain(senderHost) ||
      isStored(host);
    return isMeant && isOthers(host) ? [withoutWww(host)] : [];
  });
  const fallback =
    isOthers(senderHost) && !MAIL_PROVIDER.test(senderHost) ? [registrableDomain(senderHost)] : [];
  return named.length > 0 ? [...new Set(named)].slice(0, MOST_DOMAINS) : fallback;
}
