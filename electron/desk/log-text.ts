import type { Stamp } from '../identity/web-bot-auth';

/** A Signature-Input of the one shape that we send, with every part whole. It has a label only if Signature-Agent is a dictionary. */
export type WholeInput = Stamp & { keyId: string };

/** The parts of signatures in a log, whatever its format and whatever mail did to it. */
export interface LogParts {
  inputs: WholeInput[];
  /** Of every Signature-Input, whole or not. */
  keyIds: string[];
  /** Those that have the length and the look of one. */
  signatures: Buffer[];
  origins: string[];
  hosts: string[];
}

const MOST_OF_EACH = 200;
const ENCODED_MAIL = /^content-transfer-encoding: *(quoted-printable|base64)/im;
/** As nginx, JSON, URLs, HAProxy and HTML write a character by its number. */
const NUMBERED = /(?:\\x|\\u00|%|(?<!&)#)([0-7][0-9a-f])|&#x([0-7][0-9a-f]);|&#(\d\d);/gi;
const HOST_HEADER = /(?:^|[\s"{,|;]|(?:forwarded|original)[-_])(?:host|:authority)"?\s*[:=]\s*"?([\w.-]+)/gi;
const BASE64_OF_64_BYTES = '[A-Za-z0-9+/]{86}==';
const INPUT = new RegExp(
  `\\("?@authority["+]*signature-agent"?(?:;key="?(\\w+)"?)?\\);created=(\\d{10});keyid="?([\\w-]{43})"?;alg="?ed25519"?;expires=(\\d{10});nonce="?(${BASE64_OF_64_BYTES})`,
  'g',
);

/** Random bytes in base64 have both cases and many signs. What was blanked, or put in one case, has not. */
export const looksRandom = (text: string): boolean =>
  /[a-z]/.test(text) && /[A-Z]/.test(text) && new Set(text).size > 15;

async function unwrapped(text: string): Promise<string> {
  if (!ENCODED_MAIL.test(text)) return text;
  // Loaded on demand, so that a crawl does not wait for the parsers of MIME and HTML.
  const { openMail, wholeText } = await import('./mail/mail-file');
  return openMail(Buffer.from(text)).then(wholeText, () => text);
}

function unescaped(text: string): string {
  return text
    .replace(NUMBERED, (_escape, hex?: string, entityHex?: string, decimal?: string) =>
      String.fromCharCode(decimal ? Number(decimal) : parseInt(hex ?? entityHex ?? '', 16)),
    )
    .replace(/\\+[nrt]/g, '\n')
    .replace(/&quot;|[“”„‟″'‘’]/g, '"')
    .replaceAll('\\', '');
}

export async function partsOf(log: string): Promise<LogParts> {
  // Twice, for a log that was put in JSON, or a link inside a link.
  const decoded = (text: string): string => unescaped(unescaped(text));
  const source = await unwrapped(log);
  // No part holds white space, so dropping all of it undoes any wrapping, which can split an escape too.
  const packed = decoded(source.replace(/\r?\n[> \t]*/g, ''))
    .replace(/[\s\p{Cf}]+/gu, '')
    .replace(/"+/g, '"');
  const all = (within: string, pattern: RegExp): string[][] =>
    [...within.matchAll(pattern)].slice(0, MOST_OF_EACH);
  const captured = (within: string, pattern: RegExp): string[] =>
    all(within, pattern).map(([, value = '']) => value);
  return {
    inputs: all(packed, INPUT)
      .map(([, label = '', created, keyId = '', expires, nonce = '']) => ({
        label,
        created: Number(created),
        expires: Number(expires),
        keyId,
        nonce,
      }))
      .filter(({ nonce }) => looksRandom(nonce)),
    keyIds: captured(packed, /;keyid="?([^";,]{0,100})/gi),
    signatures: captured(packed, new RegExp(`=:(${BASE64_OF_64_BYTES}):`, 'g'))
      .filter(looksRandom)
      .map((encoded) => Buffer.from(encoded, 'base64')),
    origins: captured(packed, /"(https:\/\/[\w.:-]{1,260})["/]/g),
    hosts: [...new Set(captured(decoded(source), HOST_HEADER))],
  };
}
