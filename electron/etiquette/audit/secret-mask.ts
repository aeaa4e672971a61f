import { unescape } from 'node:querystring';
import { headerValues, type Header } from '../../../shared/probes/trace';
import type { AuditEntry, VisitLog } from '../../../shared/visits/visits';

/** A secret can go by any name, so the list is of the names that are known to hold none. */
const HARMLESS_NAME = /^(q|query|search|page|lang|locale|hl|sort|order|limit|offset|format|v|ver|version)$/i;
const PLAIN_VALUE = /^[\p{L}\d .,+-]{0,40}$/u;
const LONG_RUN = /[\w-]{16,}/g;
const WORD = /^(?:[A-Z]?[a-z]{0,20}(?:[A-Z][a-z]{2,20})*\d{0,2}|[A-Z]{1,12}|\d{1,8}[a-z]{0,2})$/;
const MARK = 'redacted-';
const MASKED = new RegExp(`^${MARK}[0-9a-f]{12}$`);
const URL_PARTS = /^([a-z]+:\/\/)(?:[^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
/** It leaves out the punctuation that follows a URL in a sentence. */
const URL_IN_TEXT = /\b(?:https?|wss?):\/\/[^\s"<>]*[^\s"<>.,:;')]/gi;
const SHORTEST_ECHO = 4;

/** A browser sends these with any request, and an error page may well have the same words. */
const USUAL_HEADER =
  /^(accept.*|cache-control|content-.*|origin|pragma|priority|referer|sec-.*|upgrade-.*|x-requested-with)$/i;

function isToken(run: string): boolean {
  const isWord = (part: string): boolean => WORD.test(part) && !/[b-df-hj-np-tv-xz]{7}/i.test(part);
  return /(?:\d-?){13}/.test(run) || !run.split(/[-_+/=]/).every(isWord);
}

export function isHarmless(name: string, value: string): boolean {
  return (
    value === '' ||
    (HARMLESS_NAME.test(name) && PLAIN_VALUE.test(value) && !value.match(LONG_RUN)?.some(isToken))
  );
}

/** Keeps secrets out of an audit log. Each becomes a keyed digest: equal values can be told, and none can be guessed. */
export class SecretMask {
  constructor(private readonly digestOf: (value: string) => string) {}

  /** Masks the values of its query and its fragment, and what looks like a token in its path. A password is dropped. */
  url(href: string): string {
    const [, scheme, host, path = '', query, fragment] = URL_PARTS.exec(href) ?? [];
    if (scheme === undefined) return this.value(href);
    const maskedPath = path.replace(/[^;/]+/g, (part, at: number) =>
      path[at - 1] === ';' ? this.parameter(part) : this.pathPart(part),
    );
    const parameters = (sign: string, list: string | undefined): string =>
      list === undefined ? '' : sign + list.replace(/[^&]+/g, (pair) => this.parameter(pair));
    return `${scheme}${host}${maskedPath}${parameters('?', query)}${parameters('#', fragment)}`;
  }

  urlsIn(text: string): string {
    return text.replace(URL_IN_TEXT, (url) => this.url(url));
  }

  /** A site's own words, less what they repeat of the request, and less any token of their own. */
  response(text: string, { url, headers }: { url: URL; headers: Header[] }): string {
    const sent = [
      url.search.slice(1),
      ...headerValues(headers, 'referer').map((from) => from.split('?')[1] ?? ''),
    ];
    const pairs = [...sent, ...headerValues(headers, 'cookie')].flatMap((list) => list.split(/&|; /));
    const values = pairs.flatMap((pair) => {
      const [name, value] = splitPair(pair);
      return isHarmless(name, value) ? [] : [value, unescape(value), unescape(value.replaceAll('+', ' '))];
    });
    const credentials = headers.flatMap(([name, value]) =>
      USUAL_HEADER.test(name) ? [] : (value.split(' ').at(-1) ?? []),
    );
    const echoes = [...values, ...credentials]
      .filter((value) => value.length >= SHORTEST_ECHO)
      .sort((a, b) => b.length - a.length);
    const withoutEchoes = echoes.reduce((rest, echo) => rest.replaceAll(echo, this.value(echo)), text);
    return this.tokensIn(
      withoutEchoes.replace(/(?<=[?&])[\w.-]{1,40}=[^\s&"'<>]+/g, (each) => this.parameter(each)),
    );
  }

  private value(value: string): string {
    return MASKED.test(value) ? value : MARK + this.digestOf(value).slice(0, 12);
  }

  private tokensIn(text: string): string {
    return text.replace(LONG_RUN, (run) => (isToken(run) ? this.value(run) : run));
  }

  /** The signs of base64 are percent-encoded there. */
  private pathPart(part: string): string {
    const decoded = unescape(part);
    return /^[\w+/=-]{16,}$/.test(decoded) && isToken(decoded) ? this.value(part) : this.tokensIn(part);
  }

  private parameter(pair: string): string {
    const [name, value] = splitPair(pair);
    if (isHarmless(name, unescape(value))) return this.tokensIn(pair);
    return name === '' ? this.value(value) : `${this.tokensIn(name)}=${this.value(value)}`;
  }
}

/** A value without a name can end in the padding of base64. */
function splitPair(pair: string): [name: string, value: string] {
  const at = pair.search(/=[^=]|(?<=^[a-z_]{1,15})=$/);
  return at < 0 ? ['', pair] : [pair.slice(0, at), pair.slice(at + 1)];
}

/** Earlier releases logged whole URLs, and plain digests of request bodies. Such entries are emptied, as by a removal. */
export function withoutSecrets(log: VisitLog): VisitLog {
  const mask = new SecretMask(() => '0'.repeat(12));
  const isBare = (text: string | null): boolean => text !== null && mask.urlsIn(text) !== text;
  const hasSecret = ({ url, note, confirmations }: AuditEntry): boolean =>
    isBare(url) ||
    isBare(note) ||
    confirmations.some((each) => 'bodySha256' in each || isBare(JSON.stringify(each.question)));
  const chain = log.chain.map((link) =>
    link.entry && hasSecret(link.entry) ? { ...link, entry: null } : link,
  );
  if (chain.every((link, index) => link === log.chain[index]) && ![...log.urls, log.reason].some(isBare))
    return log;
  const reason = 'Entries that may hold secrets were left out of this export.';
  return { ...log, chain, urls: log.urls.filter((url) => !isBare(url)), reason, isRedacted: true };
}
