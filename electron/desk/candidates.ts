import { getOrInsert } from '../../shared/basics/collections';
import { MAX_CASE_DOMAINS, type EmailReading, type EmailText } from '../../shared/desk/cases';
import type { Identity } from '../../shared/settings/settings';
import { isPublicName, normaliseName, withoutWww } from '../base/names';
import { isTooWide, isWithin, networksIn } from '../base/networks';
import { hasKnownSuffix, registrableDomain } from '../base/public-suffix';
import { undisguised } from './disguises';
import { hostOfAddress, isMailProvider, isPlatform, ownHostsOf, strangersTo } from './senders';

interface Mention {
  /** A domain without `www.`, or a network. */
  name: string;
  start: number;
  end: number;
  /** Whether it is only the domain of an email address. */
  isMailbox?: boolean;
}

/** Marks are part of a word: an accent may be stored apart from its letter, and Indic vowels always are. */
const WORD = String.raw`\p{L}\p{M}\p{N}`;
const HOST = new RegExp(
  String.raw`(?<![${WORD}\uFFFD_-]|[${WORD}]\.)(?:[${WORD}-]{1,63}\.){1,8}\p{L}[${WORD}-]{1,62}(?![${WORD}_.+-]{0,64}[@\uFFFD])`,
  'gu',
);
const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
const IPV6 = String.raw`[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}`;
const NETWORK = new RegExp(
  String.raw`(?<![\w.])(?:${IPV4}(?: {0,3}[-–/] {0,3}${IPV4}|-\d{1,3}| ?/ ?\d{1,2})?|${IPV6}(?: {0,3}[-–] {0,3}${IPV6}|/\d{1,3})?)(?!\w|\.[a-z])`,
  'gi',
);
const MOST_NAMES_OF_A_RANGE = 32;
/** These scripts put no space beside a name. */
const UNSPACED_RUN =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+/gu;

/** Blanks the prose in such a script, and leaves every position as it is. A run that a dot joins to a name is its label. */
function withoutUnspacedProse(text: string): string {
  return text.replace(UNSPACED_RUN, (run: string, at: number) => {
    const end = at + run.length;
    const isLabel =
      /(\.|\/\/|@)$/.test(text.slice(Math.max(0, at - 2), at)) || /^\.\p{L}/u.test(text.slice(end, end + 2));
    return isLabel ? run : ' '.repeat(run.length);
  });
}

/** "shop.com.Thanks" lacks a space after its sentence, but "Shop.Co.Uk" is one name. Where it could be either, both are given. */
function readingsOf(found: string): string[] {
  const shorter = found.replace(/\.\p{Lu}\p{Ll}+$|\.[^\p{ASCII}]+$/u, '');
  if (shorter === found || !shorter.includes('.') || !hasKnownSuffix(normaliseName(shorter))) return [found];
  return hasKnownSuffix(normaliseName(found)) ? [found, shorter] : [shorter];
}

/** Every domain and network in a text, in order. `isKnown` vouches for a name whose ending is on no list. */
function mentionsIn(text: string, isKnown: (name: string) => boolean): Mention[] {
  const found = [...withoutUnspacedProse(text).matchAll(HOST)].flatMap(({ 0: match, index }) =>
    readingsOf(match).map((written) => ({ written, start: index })),
  );
  const hosts = found.flatMap(({ written, start }) => {
    const host = normaliseName(written);
    const before = text.slice(Math.max(0, start - 3), start);
    const isName =
      before === '://' || host.startsWith('www.') || hasKnownSuffix(host) || isKnown(withoutWww(host));
    const name = isPublicName(withoutWww(host)) ? withoutWww(host) : host;
    return isName && isPublicName(host)
      ? [{ name, start, end: start + written.length, isMailbox: before.endsWith('@') }]
      : [];
  });
  const networks = [...text.matchAll(NETWORK)].flatMap(({ 0: match, index: start }) => {
    // Two addresses with a dash between them need not be a range.
    const [names, ends] = [networksIn(match), match.split(/ *[-–] */).flatMap(networksIn)];
    const isRange = names.length > 0 && names.length <= MOST_NAMES_OF_A_RANGE && !names.some(isTooWide);
    const place = { start, end: start + match.length };
    return (isRange ? names : ends.filter((name) => !isTooWide(name))).map((name) => ({ name, ...place }));
  });
  return [...hosts, ...networks].sort((a, b) => a.start - b.start);
}

const CONTEXT_LENGTH = 60;

function wordsAround(text: string, { start, end }: Mention): string {
  const [from, to] = [Math.max(0, start - CONTEXT_LENGTH), end + CONTEXT_LENGTH];
  return `${from > 0 ? '…' : ''}${text.slice(from, to).replace(/\s+/g, ' ').trim()}${to < text.length ? '…' : ''}`;
}

function cautionFor(name: string, identity: Identity | null): string | null {
  if (identity?.addresses?.some((own) => isWithin(name, own))) return 'Our own address';
  if (isMailProvider(name)) return 'A mail provider';
  return isPlatform(name) ? 'A site on which anyone can have a page' : null;
}

function marked(text: string, mentions: readonly Mention[]): EmailReading['parts'] {
  const parts: EmailReading['parts'] = [];
  let end = 0;
  for (const mention of mentions) {
    if (mention.start < end) continue;
    parts.push(
      { text: text.slice(end, mention.start) },
      { text: text.slice(mention.start, mention.end), domain: mention.name },
    );
    end = mention.end;
  }
  return [...parts, { text: text.slice(end) }];
}

/** Finds every domain and network that an email may be about. It selects one only if that is all it names, and the sender's own. */
export function readCandidates(
  { subject, message, sender }: EmailText,
  identity: Identity | null,
  describeHeld: (name: string) => string | null,
): EmailReading {
  // An email quotes these without asking anything for them.
  const ownHosts = ownHostsOf(identity);
  const text = undisguised([subject, message].filter(Boolean).join('\n\n'));
  const sendersHost = withoutWww(hostOfAddress(sender ?? ''));
  const isKnown = (name: string): boolean =>
    registrableDomain(name) === registrableDomain(sendersHost) || describeHeld(name) !== null;
  const mentions = mentionsIn(text, isKnown).filter(
    ({ name, isMailbox }) => !ownHosts.includes(name) && !(isMailbox && isMailProvider(name)),
  );
  const found = new Map<string, string>();
  for (const mention of mentions) getOrInsert(found, mention.name, () => wordsAround(text, mention));
  const hasOwnDomain =
    isPublicName(sendersHost) && !isMailProvider(sendersHost) && !ownHosts.includes(sendersHost);
  const isOnlyOwn =
    hasOwnDomain &&
    found.size === 1 &&
    mentions.some(({ name, isMailbox }) => name === sendersHost && !isMailbox);
  for (const name of hasOwnDomain ? [registrableDomain(sendersHost), sendersHost] : [])
    if (!ownHosts.includes(name)) getOrInsert(found, name, () => `From: ${sender}`);
  const names = [...found.keys()].slice(0, MAX_CASE_DOMAINS);
  const strangers = new Set(strangersTo(sender, names));
  return {
    parts: marked(text, mentions),
    selected: isOnlyOwn ? [sendersHost] : [],
    hasMore: found.size > names.length,
    candidates: names.map((domain) => ({
      domain,
      words: found.get(domain) ?? '',
      held: describeHeld(domain),
      caution: cautionFor(domain, identity),
      isStranger: strangers.has(domain),
    })),
  };
}
