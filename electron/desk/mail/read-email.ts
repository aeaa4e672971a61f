import { groupBy } from '../../../shared/basics/collections';
import { today } from '../../../shared/basics/days';
import { Problem } from '../../../shared/basics/errors';
import { formatBytes } from '../../../shared/basics/format';
import {
  MAX_CASE_DOMAINS,
  MAX_EMAIL_BYTES,
  type CaseProposal,
  type ProposedName,
} from '../../../shared/desk/cases';
import { isPublicName } from '../../base/names';
import { registrableDomain } from '../../base/public-suffix';
import { hostOfAddress } from '../senders';
import { isMailProvider } from '../shared-hosts';
import { dayOfMail } from './mail-day';
import { MAX_MESSAGE_LENGTH, openMail, wholeText, type Mail } from './mail-file';
import { CERTAINTIES, mentionsIn, type Mention, type Place } from './mentions';
import { linesOfAttachment, requestIn, sentencesIn, sentencesInFooter, type Sentence } from './sentences';
import { MOST_LINES, messagesOf, type Message } from './thread';

export interface EmailContext {
  /** The operator's own hosts, which an email quotes without asking anything for them. */
  ownHosts: readonly string[];
  ownAddress?: string | null;
  isStored: (name: string) => boolean;
}

interface Passage {
  place: Place;
  sentences: Sentence[];
}

const CUT_MARK = '\n[The rest of the email was too long to keep.]';
const MOST_UNTICKED = 10;
const ANSWERS_ANOTHER = /^(\[.{1,20}\] *)?(re|aw|sv|antw) ?:/i;

const siteOf = (address: string | null): string => registrableDomain(hostOfAddress(address ?? ''));

/** Proposes a case from an .eml file or from pasted text. A person confirms it. */
export async function readEmail(
  source: Uint8Array,
  context: EmailContext,
): Promise<Omit<CaseProposal, 'strangers'>> {
  if (source.length > MAX_EMAIL_BYTES)
    throw new Problem('bad-input', `The email is over the limit of ${formatBytes(MAX_EMAIL_BYTES)}.`);
  const mail = await openMail(source);
  const messages = messagesOf(mail);
  const [outer] = messages as [Message];
  const text = mail.text.split('\n').slice(outer.headingLines).join('\n').trim();
  const whole = wholeText({ ...mail, text });
  const isCut = Math.max(whole.length, mail.text.length) > MAX_MESSAGE_LENGTH;
  const message = isCut ? whole.slice(0, MAX_MESSAGE_LENGTH - CUT_MARK.length) + CUT_MARK : whole;
  if (message === '' && outer.subject === '') throw new Problem('bad-input', 'The email is empty.');

  const ownSites = new Set(context.ownHosts.map(registrableDomain));
  const isOwn = (address: string | null): boolean =>
    address !== null &&
    (ownSites.has(siteOf(address)) || address.toLowerCase() === context.ownAddress?.toLowerCase());
  const others = messages.filter(
    (each) =>
      !isOwn(each.sender) &&
      (each === outer ||
        isOwn(outer.sender) ||
        (each.role === 'forward' && !outer.recipients.includes(each.sender ?? ''))),
  );
  const requester = requesterAmong(others, isOwn) ?? outer;
  const passages = [
    ...passagesOf(requester, 'request'),
    ...others.flatMap((each) => (each === requester ? [] : passagesOf(each, 'enclosure'))),
    ...attachedTo(mail),
    ...messages.flatMap((each) => (others.includes(each) ? [] : passagesOf(each, 'quote'))),
  ];

  const { sender } = requester;
  const request = (['request', 'enclosure', 'footer'] as const)
    .map((place) =>
      requestIn(passages.flatMap((passage) => (passage.place === place ? passage.sentences : []))),
    )
    .find(Boolean);
  const isAbuseDesk = /^abuse\b/i.test(sender ?? '');
  const isKnown = (host: string): boolean =>
    (!isAbuseDesk && registrableDomain(host) === siteOf(sender)) || context.isStored(host);
  const mentions = [
    ...passages.flatMap(({ place, sentences }) =>
      sentences.flatMap((sentence) => mentionsIn(sentence, place, isKnown)),
    ),
    ...mentionOfSender(sender),
  ].filter(({ name }) => !ownSites.has(registrableDomain(name)));
  // An abuse desk that names another site writes for that site.
  const isGoBetween = isAbuseDesk && mentions.some(({ name }) => registrableDomain(name) !== siteOf(sender));
  const names = proposeNames(
    mentions,
    others.map((each) => siteOf(each.sender)).filter((site) => isGoBetween || site !== siteOf(sender)),
  );
  const day = [...requester.dates, ...outer.dates].map(dayOfMail).find(Boolean);
  return {
    kind: request?.kind ?? 'opt-out',
    kindWords: request?.words.slice(0, 300) ?? null,
    domains: names.filter(({ isSure }) => isSure).map(({ name }) => name),
    names,
    sender: isOwn(sender) ? null : sender,
    subject: (requester.subject || outer.subject).replace(/\s+/g, ' ').slice(0, 300),
    message,
    receivedOn: day ?? today(),
    isDated: Boolean(day),
    isPartial: isCut || whole.split('\n').length > MOST_LINES || names.length >= MAX_CASE_DOMAINS,
  };
}

/** The outermost sender who asks for something, and does not merely pass on an email that was meant for us. */
function requesterAmong(
  messages: readonly Message[],
  isOwn: (address: string) => boolean,
): Message | undefined {
  return (
    messages.find(({ sender, body }, index) => {
      const enclosed = messages.slice(index + 1);
      if (enclosed.some(({ recipients }) => recipients.some(isOwn))) return false;
      const ownsTheSite =
        sender !== null &&
        !isMailProvider(siteOf(sender)) &&
        enclosed.some((each) => each.body.join().includes(siteOf(sender)));
      return ownsTheSite || requestIn(sentencesIn(body)) !== null;
    }) ??
    messages.findLast(({ sender }) => sender) ??
    messages[0]
  );
}

function passagesOf({ subject, body, footer }: Message, place: Place): Passage[] {
  const aside = (other: Place): Place => (place === 'quote' ? place : other);
  return [
    // The subject of a reply may be our own words.
    { place: ANSWERS_ANOTHER.test(subject) ? aside('enclosure') : place, sentences: sentencesIn([subject]) },
    { place, sentences: sentencesIn(body) },
    { place: aside('footer'), sentences: sentencesInFooter(footer) },
  ];
}

function attachedTo({ attachments, enclosed }: Mail): Passage[] {
  return [
    ...attachments.map(({ text }): Passage => ({
      place: 'enclosure',
      sentences: sentencesIn(linesOfAttachment(text ?? '')),
    })),
    ...enclosed.flatMap(attachedTo),
  ];
}

function mentionOfSender(sender: string | null): Mention[] {
  const name = siteOf(sender);
  return isPublicName(name) && !isMailProvider(hostOfAddress(sender ?? ''))
    ? [{ name, certainty: 'sender', words: `From: ${sender}` }]
    : [];
}

/** `bystanders` are the sites of those who forward, or are forwarded, and do not ask. */
function proposeNames(found: readonly Mention[], bystanders: readonly string[]): ProposedName[] {
  const mentions = found.map((mention): Mention =>
    mention.certainty !== 'named' && bystanders.includes(registrableDomain(mention.name))
      ? { ...mention, certainty: 'unsure' }
      : mention,
  );
  const rankOf = ({ certainty }: Mention): number => CERTAINTIES.indexOf(certainty);
  const surestFirst = mentions.toSorted((a, b) => rankOf(a) - rankOf(b));
  const ticked = surestFirst[0]?.certainty;
  const names = [...groupBy(surestFirst, ({ name }) => name).values()].map(([surest]) => {
    const { name, words, certainty } = surest as Mention;
    return { name, words, isSure: certainty === ticked && certainty !== 'unsure' };
  });
  return [
    ...names.filter(({ isSure }) => isSure).slice(0, MAX_CASE_DOMAINS),
    ...names.filter(({ isSure }) => !isSure).slice(0, MOST_UNTICKED),
  ];
}
