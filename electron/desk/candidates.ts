import { getOrInsert } from '../../shared/basics/collections';
import { MAX_CASE_DOMAINS, type EmailReading, type EmailText } from '../../shared/desk/cases';
import { isPublicName, withoutWww } from '../base/names';
import { isWithin } from '../base/networks';
import { registrableDomain } from '../base/public-suffix';
import { undisguised } from './disguises';
import { mentionsIn, type Mention } from './mentions';
import { strangersTo, hostOfAddress } from './senders';
import { isPlatform, isMailProvider } from './shared-hosts';

export interface CandidateContext {
  /** The operator's own hosts, which an email quotes without asking anything for them. */
  ownHosts: readonly string[];
  ownAddresses: readonly string[];
  /** In a few words, or null if nothing is held. */
  describeHeld: (name: string) => string | null;
}

const CONTEXT_LENGTH = 60;

function wordsAround(text: string, { start, end }: Mention): string {
  const [from, to] = [Math.max(0, start - CONTEXT_LENGTH), end + CONTEXT_LENGTH];
  return `${from > 0 ? '…' : ''}${text.slice(from, to).replace(/\s+/g, ' ').trim()}${to < text.length ? '…' : ''}`;
}

function cautionFor(name: string, { ownAddresses }: CandidateContext): string | null {
  if (ownAddresses.some((own) => isWithin(name, own))) return 'Our own address';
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
  context: CandidateContext,
): EmailReading {
  const text = undisguised([subject, message].filter(Boolean).join('\n\n'));
  const sendersHost = withoutWww(hostOfAddress(sender ?? ''));
  const isKnown = (name: string): boolean =>
    registrableDomain(name) === registrableDomain(sendersHost) || context.describeHeld(name) !== null;
  const mentions = mentionsIn(text, isKnown).filter(
    ({ name, isMailbox }) => !context.ownHosts.includes(name) && !(isMailbox && isMailProvider(name)),
  );
  const found = new Map<string, string>();
  for (const mention of mentions) getOrInsert(found, mention.name, () => wordsAround(text, mention));
  const hasOwnDomain =
    isPublicName(sendersHost) && !isMailProvider(sendersHost) && !context.ownHosts.includes(sendersHost);
  const isOnlyOwn =
    hasOwnDomain &&
    found.size === 1 &&
    mentions.some(({ name, isMailbox }) => name === sendersHost && !isMailbox);
  for (const name of hasOwnDomain ? [registrableDomain(sendersHost), sendersHost] : [])
    if (!context.ownHosts.includes(name)) getOrInsert(found, name, () => `From: ${sender}`);
  const names = [...found.keys()].slice(0, MAX_CASE_DOMAINS);
  const strangers = new Set(strangersTo(sender, names));
  return {
    parts: marked(text, mentions),
    selected: isOnlyOwn ? [sendersHost] : [],
    hasMore: found.size > names.length,
    candidates: names.map((domain) => ({
      domain,
      words: found.get(domain) ?? '',
      held: context.describeHeld(domain),
      caution: cautionFor(domain, context),
      isStranger: strangers.has(domain),
    })),
  };
}
