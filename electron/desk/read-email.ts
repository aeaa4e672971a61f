import PostalMime from 'postal-mime';
import { parse } from 'tldts';
import { dayOf, today } from '../../shared/days';
import { MAX_EMAIL_BYTES, type CaseDraft, type CaseKind } from '../../shared/desk';
import { Problem } from '../../shared/errors';
import { formatBytes } from '../../shared/format';
import { isPublicName, normaliseName, withoutWww } from '../census/names';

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

/** In order of precedence: a removal includes an opt-out, and a complaint that says "stop" is an opt-out. */
const SIGNS: [CaseKind, RegExp][] = [
  [
    'identity-spoofing',
    /spoof|impersonat|pretend|posing as|claim(s|ing)? to be|(was|is) (this|that|it) (really )?(you|your)|really (from )?you|fake (bot|user.agent)/i,
  ],
  [
    'removal',
    /\b(delete|erase|purge|erasure|removal|gdpr|take down|forgotten)\b|\bremove (?!(us|me|our (site|domain)|\S+\.\S+) from (your|the) (crawl|list|scan))/i,
  ],
  ['content-licence', /licen[cs]e|copyright|dmca|infring|republish|train(ing)? (data|an? (ai|model))/i],
  [
    'action-misuse',
    /(submitted|placed|posted|created|filled|made) .{0,30}(form|order|comment|account|purchase|booking)|checkout|unauthori[sz]ed (action|purchase)/i,
  ],
  [
    'opt-out',
    /opt.?out|\b(stop|cease|exclude|unsubscribe|remove)\b|(do not|don.t|never) (crawl|scan|visit|access)/i,
  ],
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

/** The result is only ever shown as text, so this need not be a parser. */
function textOfHtml(markup: string): string {
  return markup
    .slice(0, 4 * MAX_MESSAGE_LENGTH)
    .replace(/<(style|script|head)\b[^]{0,50000}?<\/\1>/gi, '')
    .replace(/<(br|\/p|\/div|\/li|\/tr)\b[^<>]*>/gi, '\n')
    .replace(/<[^<>]*>/g, '')
    .replace(
      /&(nbsp|lt|gt|quot|#39|amp);/g,
      (_entity, name: string) => ({ lt: '<', gt: '>', quot: '"', '#39': "'", amp: '&' })[name] ?? ' ',
    );
}

function siteOf(host: string): string {
  return parse(host, { allowPrivateDomains: true }).domain ?? host;
}

function hostOfAddress(address: string): string {
  return normaliseName(address.slice(address.lastIndexOf('@') + 1));
}

function domainsIn(words: string, sender: string | null, { ownHosts, isStored }: EmailContext): string[] {
  const senderHost = sender ? hostOfAddress(sender) : '';
  const isOthers = (name: string): boolean =>
    isPublicName(name) && !ownHosts.some((own) => siteOf(own) === siteOf(name));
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
      siteOf(host) === siteOf(senderHost) ||
      isStored(host);
    return isMeant && isOthers(host) ? [withoutWww(host)] : [];
  });
  const fallback = isOthers(senderHost) && !MAIL_PROVIDER.test(senderHost) ? [siteOf(senderHost)] : [];
  return named.length > 0 ? [...new Set(named)].slice(0, MOST_DOMAINS) : fallback;
}

/** The domains that the sender's address does not belong to. An address can be forged, so a match proves little. */
export function strangersTo(sender: string | null, domains: readonly string[]): string[] {
  return sender ? domains.filter((domain) => siteOf(domain) !== siteOf(hostOfAddress(sender))) : [];
}
