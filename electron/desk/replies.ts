import { hasErased } from '../../shared/desk/desk';
import { CASE_KIND_LABELS, type Case, type CaseKind, type ReplyDraft } from '../../shared/desk/cases';
import type { Holdings, RemovalStanding } from '../../shared/desk/desk';
import { plural } from '../../shared/basics/format';
import { describeCover, type OptOut } from '../../shared/desk/opt-outs';
import type { Identity } from '../../shared/settings/settings';
import type { Reach } from './team';

/** How things stand now for one domain of a case. */
export interface Standing {
  domain: string;
  optOut: OptOut | null;
  /** How many other machines are not known to have that entry. */
  lackingOptOut: number;
  held: Holdings;
  removal: RemovalStanding | null;
}

export interface ReplyFacts {
  standings: readonly Standing[];
  /** Those of the case's history, which can be of a name below its domains. */
  removals: readonly Standing[];
  reach: Reach;
  identity: Identity | null;
}

const CENSUS =
  'In one crawl, we request robots.txt and at most two Agent Card URLs from each site, once each. We follow up to three redirects within the site for each, and request nothing else.';

const OPENINGS: Record<CaseKind, string> = {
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
  'action-misuse': 'Please send us the URL and the time, and we will check them against our audit log.',
  'identity-spoofing':
    'Please send us the host, the time, and the Signature, Signature-Input and Signature-Agent headers of one such request, and we will check it.',
};

function describeHeld({ cards, probes, visits }: Holdings): string {
  return [
    cards.length > 0 && `${plural(cards.length, 'copy', 'copies')} of its Agent Card`,
    probes.length > 0 && `its replies to ${plural(probes.length, 'saved test')}`,
    visits.length > 0 && 'a log of our browser visits to it',
  ]
    .filter(Boolean)
    .join(' and ');
}

const isAlone = ({ machines, areAllKnown }: Reach): boolean => machines === 1 && areAllKnown;

const machinesHave = (count: number): string =>
  count === 1 ? 'One of our systems has' : `${count} of our systems have`;

/** Null if every machine is known to have applied it. */
function unconfirmed({ awaits }: RemovalStanding, { areAllKnown }: Reach): string | null {
  if (!areAllKnown) return 'We have not yet checked our other systems.';
  return awaits.length > 0
    ? `${machinesHave(awaits.length)} not yet confirmed the removal, and may still hold your content.`
    : null;
}

/** Null if nothing is known to have been erased. */
function removalSentences(
  removal: RemovalStanding | null,
  reach: Reach,
  isUnfinished: boolean,
): string | null {
  if (!removal?.erased || !hasErased(removal.erased)) return null;
  const { name, on, erased, awaits } = removal;
  const open = unconfirmed(removal, reach);
  const went = [
    erased.cards > 0 && `${open || isUnfinished ? '' : 'every stored copy of '}the Agent Card of ${name}`,
    erased.probes > 0 && `our saved test requests to ${name}`,
    erased.auditEntries > 0 && `our log of browser visits to ${name}`,
  ].filter(Boolean);
  const applied = reach.machines - awaits.length;
  const where = open && applied === 1 ? ' from our support system' : '';
  return [
    `On ${on} we deleted ${went.join(' and ')}${where}.`,
    open && applied > 1 && `${applied} of our systems have applied the removal.`,
    open ?? (!isAlone(reach) && 'We have deleted it from all our systems.'),
    isUnfinished && 'We are still clearing our logs and backups.',
    'Our statistics still count the site anonymously, with none of its text. Its domain name remains only in our records of your request, in our opt-out list if it has opted out, and in our copies of domain lists.',
  ]
    .filter(Boolean)
    .join(' ');
}

function optOutSentences(kind: CaseKind, { domain, optOut, lackingOptOut }: Standing, reach: Reach): string {
  if (!optOut)
    return kind === 'opt-out' || kind === 'removal'
      ? `${domain} is not on our opt-out list yet.`
      : `If you would like no requests to ${domain} at all, tell us and we will opt it out.`;
  const cover = `The opt-out covers ${describeCover(optOut)}.`;
  if (lackingOptOut > 0)
    return `${domain} is on our opt-out list. ${cover} ${machinesHave(lackingOptOut)} not yet confirmed the opt-out, so you may still receive requests until then.`;
  return `${domain} is on our opt-out list${reach.areAllKnown ? ', and gets no more requests from us' : ''}. ${cover}`;
}

function holdingSentences(
  kind: CaseKind,
  standing: Standing,
  reach: Reach,
  isRemovalTold: boolean,
): string | null {
  const { domain, held, removal } = standing;
  const holding = describeHeld(held);
  if (holding)
    return kind === 'removal'
      ? `We still hold ${holding}.`
      : `We hold ${holding}, which we will remove if you wish.`;
  if (held.isRemovalUnfinished)
    return `Our backups may still hold content of ${domain}, and we have not finished clearing them.`;
  if (isRemovalTold) return null;
  if (isAlone(reach))
    return `We hold no card for ${domain}.${removal && !removal.erased ? '' : ' A domain without a card is never stored.'}`;
  const open = removal ? unconfirmed(removal, reach) : 'We have not yet checked our other systems.';
  return open
    ? `Our support system has no card for ${domain}. ${open}`
    : `We have applied the removal of ${domain} on all our systems.`;
}

/** It claims only what the case's history, the database and the team sync files show to be so. */
export function draftReply(theCase: Case, { standings, removals, reach, identity }: ReplyFacts): ReplyDraft {
  const { id, kind, sender, subject, message, history } = theCase;
  const lastCheck = history.findLast(({ action }) => action === 'signature-checked');
  const deletions = [...standings, ...removals].map(({ removal, held }) =>
    removalSentences(removal, reach, held.isRemovalUnfinished),
  );
  const aboutDomains = standings.map((standing, index) =>
    [
      optOutSentences(kind, standing, reach),
      holdingSentences(kind, standing, reach, Boolean(deletions[index])),
    ]
      .filter(Boolean)
      .join(' '),
  );
  const paragraphs = [
    'Hello,',
    OPENINGS[kind],
    lastCheck?.forReply,

    ...new Set(deletions),
    ...aboutDomains,
    standings.length === 0 && 'Please tell us which domain this concerns.',
    !lastCheck && !/signature-input/i.test(message) && QUESTIONS[kind],
    identity && `You can read what we request, and how to verify our requests, at ${identity.policyUrl}`,
    `Kind regards,\n${identity ? `The operators of ${identity.token}` : 'The census operators'} (case ${id})`,
  ];
  return {
    to: sender,
    subject: /^re:/i.test(subject) ? subject : `Re: ${subject || CASE_KIND_LABELS[kind]}`,
    body: paragraphs.filter(Boolean).join('\n\n'),
  };
}
