import {
  CASE_KIND_LABELS,
  type Case,
  type CaseKind,
  type ReplyDraft,
  type CaseEvent,
} from '../../shared/desk/cases';
import type { Holdings, Lookup } from '../../shared/desk/desk';
import { plural } from '../../shared/basics/format';
import { isNetworkName } from '../../shared/desk/opt-outs';
import { listed } from '../../shared/probes/explanation';
import { nameFactsOf, type RemovalFact, type NameFacts, type ReplySources } from './reply-facts';
import { describeRunning } from './what-was-running';

const CENSUS =
  'In one crawl, we request robots.txt and at most two Agent Card URLs from each site, once each. We follow up to three redirects within the site for each, and request nothing else.';

const OPENINGS: Record<CaseKind, string> = {
  unsorted: 'Thank you for your email about our census of public A2A Agent Cards.',
  access:
    'Thank you for your request for a copy of what our census of public A2A Agent Cards holds about you.',
  recheck: 'Thank you for asking us to check your Agent Card again.',
  'abuse-report': `Thank you for passing on this report. We run a census of public A2A Agent Cards: files that sites publish to describe their AI agents. It connects only by HTTPS, only to sites on a list of domains, and does not scan address ranges or ports. ${CENSUS}`,
  'opt-out': 'Thank you for your request to be left out of our census of public A2A Agent Cards.',
  removal:
    'Thank you for your request to delete the data that our census of public A2A Agent Cards has stored about your site.',
  'rate-limit': `Thank you for telling us about the load on your site. ${CENSUS}`,
  'content-licence':
    'Thank you for contacting us about the use of your content. Our census stores only a public Agent Card, and its reports give totals that name no site.',
  'action-misuse':
    'Thank you for your report. Our census sends only GET requests, and our browser agent sends one that changes anything only after a person has approved it.',
  'identity-spoofing':
    'Thank you for your report. Anyone can copy our user agent, so we sign our requests, and the signature shows whether a request really came from us.',
};

/** What to ask for, unless the email brought a signature or one has been checked. */
const QUESTIONS: Partial<Record<CaseKind, string>> = {
  'rate-limit':
    'If you saw more than that, please send us a few lines of your log, with the Signature, Signature-Input and Signature-Agent headers.',
  'abuse-report':
    'Please send us the time of the traffic, with its time zone, and the source address. We will check them against our records.',
  'action-misuse': 'Please send us the URL and the time, and we will check them against our audit log.',
  'identity-spoofing':
    'Please send us the host, the time, and the Signature, Signature-Input and Signature-Agent headers of one such request, and we will check it.',
};

const listOf = (parts: readonly unknown[]): string =>
  listed(parts.filter((part) => typeof part === 'string'));

function describeHeld({ cards, probes, visits }: Holdings): string {
  return listOf([
    cards.length > 0 && `${plural(cards.length, 'copy', 'copies')} of its Agent Card`,
    probes.length > 0 && `its replies to ${plural(probes.length, 'saved test')}`,
    visits.length > 0 &&
      (visits.some(({ sent }) => sent > 0)
        ? 'a log of our browser visits to it'
        : 'a log of browser requests to it that we did not send'),
  ]);
}

const UNCHECKED = 'We have not yet checked our other systems.';

function describeErased({ name, erased, scope, isUnfinished, mayHoldMore }: RemovalFact): string {
  const isEverywhere = scope === 'team' && !isUnfinished && !mayHoldMore;
  return listOf([
    erased?.cards && `${isEverywhere ? 'every stored copy' : 'stored copies'} of the Agent Card of ${name}`,
    erased?.probes && `saved test requests to ${name}`,
    erased?.auditEntries && `our browser's log entries about ${name}`,
  ]);
}

function removalSentences(
  { removal, optOut, isListed }: NameFacts,
  kind: CaseKind,
  isAlone: boolean,
): string | null {
  if (!removal) return null;
  const { name, on, erased, scope, isForThisCase, hasOpenRepeat, isUnfinished, mayHoldMore } = removal;
  const went = describeErased(removal);
  const places = [
    'our records of your request',
    optOut && 'our opt-out list',
    isListed && 'a list of domains that we hold',
  ];
  return sentences([
    went
      ? `On ${on} we deleted ${went}.`
      : `On ${on} we ${scope === 'team' && !isUnfinished ? 'carried out' : 'began'} a removal of ${name}.`,
    {
      team: !isAlone && !isUnfinished && 'All our systems have applied that removal.',
      some: 'The removal is not yet finished on all our systems, so some may still hold your content.',
      unknown: UNCHECKED,
    }[scope],
    !went && erased && scope === 'team' && !isUnfinished && 'It found no content of the site to delete.',
    isUnfinished && 'We are still clearing our logs and backups.',
    ((kind === 'removal' && !isForThisCase) || (scope === 'team' && mayHoldMore)) &&
      'That removal does not cover anything stored since.',
    hasOpenRepeat && scope === 'team' && 'We have begun another, for anything stored since.',
    Boolean(erased?.cards) && 'Our statistics still count the card anonymously, with none of its text.',
    `The domain name remains at least in ${listOf(places)}.`,
  ]);
}

function optOutSentences({ name, optOut }: NameFacts, kind: CaseKind): string {
  if (!optOut)
    return kind === 'opt-out' || kind === 'removal'
      ? `${name} is not on our opt-out list yet.`
      : `If you would like no requests to ${name} at all, tell us and we will opt it out.`;
  return sentences([
    `${name} is on our opt-out list${optOut.scope === 'team' ? ', and gets no more requests from us' : ''}.`,
    `The opt-out covers ${optOut.coverage}.`,
    optOut.scope !== 'team' &&
      'We have not yet confirmed that all our systems have it, so you may still receive requests until then.',
  ]);
}

/** One machine cannot see what the others hold, so this never speaks for them. */
function holdingSentences(
  { name, held, isListed, removal }: NameFacts,
  kind: CaseKind,
  isAlone: boolean,
): string | null {
  if (isNetworkName(name)) return null;
  const holding = describeHeld(held);
  // A removal's own sentences say the rest.
  if (!holding && removal && (kind !== 'removal' || removal.isForThisCase) && kind !== 'access') return null;
  return sentences([
    holding
      ? `For ${name}, the system that we checked ${kind === 'removal' ? `still holds ${holding}` : `holds ${holding}, which we will remove if you wish`}.`
      : `The system that we checked holds no card for ${name}.`,
    isListed && !removal && 'The domain is on a list of domains that we hold, which has no results.',
    !isAlone && UNCHECKED,
  ]);
}

/** Where this machine holds an address, in words. Empty if it is nowhere. */
function describeMentions({ cards, probes }: NonNullable<Lookup['mentions']>): string {
  const sitesOf = (rows: readonly { domain: string }[]): string =>
    listed([...new Set(rows.map(({ domain }) => domain))]);
  return listOf([
    cards.length > 0 && `the Agent Card that we stored from ${sitesOf(cards)}`,
    probes.length > 0 && `the replies of ${sitesOf(probes)} to our saved tests`,
  ]);
}

const sentences = (parts: readonly (string | false | null)[]): string => parts.filter(Boolean).join(' ');

/** It claims only what the case's history, the database and the team sync files show to be so. */
export async function draftReply(theCase: Case, sources: ReplySources): Promise<ReplyDraft> {
  const { records, team, identities } = sources;
  const { id, kind, domains, sender, subject, message, history } = theCase;
  const facts = await nameFactsOf(theCase, sources);
  const names = facts.slice(0, domains.length);
  const isAlone = team.areAllKnown() && team.active().length === 0;
  const identity = identities.get();
  // A person who asks what is held about them is told where their address is.
  const address = kind === 'access' && sender?.toLowerCase();
  const mentions = address && describeMentions(records.mentionsOf(address));
  const latest = (wanted: CaseEvent['action'], of?: string): CaseEvent | undefined =>
    history.findLast(({ action, name }) => action === wanted && name === of);
  const lastCheck = latest('signature-checked');
  const exported = [
    ...new Set(history.flatMap(({ action, name }) => (action === 'exported' && name ? name : []))),
  ];
  const isAboutHoldings = kind !== 'recheck' && kind !== 'abuse-report';
  const paragraphs = [
    'Hello,',
    OPENINGS[kind],
    lastCheck?.forReply,
    lastCheck?.question &&
      `${describeRunning(team.whatWasRunning(lastCheck.question), 'reporter')} Our requests are signed, so the Signature and Signature-Input headers from the log would let us say for certain.`,
    address &&
      (mentions || names.length === 0) &&
      sentences([
        `In the system that we checked, ${mentions ? `${address} appears in ${mentions}` : `no stored card or saved test has ${address}`}. We also keep your email, as the record of this request.`,
        !isAlone && UNCHECKED,
      ]),
    ...names.map(
      ({ name }) =>
        latest('probed', name)?.forReply ?? (kind === 'recheck' && `We have not yet checked ${name} again.`),
    ),
    exported.length > 0 &&
      `We attach a file with what the system that we checked holds for ${listed(exported)}.`,
    ...new Set(facts.map((each) => removalSentences(each, kind, isAlone))),
    ...names.map((each) =>
      sentences([
        (each.optOut !== null || kind !== 'recheck') && optOutSentences(each, kind),
        isAboutHoldings && holdingSentences(each, kind, isAlone),
      ]),
    ),
    names.length === 0 &&
      exported.length === 0 &&
      !mentions &&
      (kind === 'abuse-report'
        ? 'If whoever reported this would like no requests from us, please send us their domains or address ranges, and we will opt them out.'
        : 'Please tell us which domain this concerns.'),
    !lastCheck && !/signature-input/i.test(message) && QUESTIONS[kind],
    identity && `You can read what we request, and how to verify our requests, at ${identity.policyUrl}`,
    `Kind regards,\n${identity ? `The operators of ${identity.token}` : 'The census operators'} (case ${id})`,
  ];
  return {
    to: sender,
    subject: /^re:/i.test(subject)
      ? subject
      : `Re: ${subject || (kind === 'unsorted' ? 'Your email' : CASE_KIND_LABELS[kind])}`,
    body: paragraphs.filter(Boolean).join('\n\n'),
  };
}
