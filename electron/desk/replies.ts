import { CASE_KIND_LABELS, type Case, type CaseKind, type ReplyDraft } from '../../shared/cases';
import type { Holdings } from '../../shared/desk';
import { plural } from '../../shared/format';
import { describeCover, type OptOut } from '../../shared/opt-outs';
import type { Identity } from '../../shared/settings';

/** How things stand now for one domain of a case. */
export interface Standing {
  domain: string;
  optOut: OptOut | null;
  held: Holdings;
}

const CENSUS =
  'A crawl asks each site for robots.txt and for at most two Agent Card addresses, each once, and for nothing else.';

const OPENINGS: Record<CaseKind, string> = {
  'opt-out': 'Thank you for your request to be left out of our census of public A2A Agent Cards.',
  removal:
    'Thank you for your request to remove what our census of public A2A Agent Cards holds about your site.',
  'rate-limit': `Thank you for telling us about the load on your site. ${CENSUS}`,
  'content-licence':
    'Thank you for raising the use of your content. Our census stores only a public Agent Card, and its reports give totals that name no site.',
  'action-misuse':
    'Thank you for your report. Our census sends only GET requests, and our browser agent sends one that changes anything only after a person has approved it.',
  'identity-spoofing':
    'Thank you for your report. Anyone can copy our user agent, so we sign our requests, and the signature tells ours from others.',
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

function standingLines(kind: CaseKind, { domain, optOut, held }: Standing, wasRemoved: boolean): string[] {
  const wantsOut = kind === 'opt-out' || kind === 'removal';
  const lines = [];
  if (optOut)
    lines.push(
      `${domain} is on our opt-out list, and gets no more requests from us. The entry covers ${describeCover(optOut)}.`,
    );
  else
    lines.push(
      wantsOut
        ? `${domain} is not on our opt-out list yet.`
        : `If you would like no requests to ${domain} at all, tell us and we will opt it out.`,
    );
  const holding = describeHeld(held);
  if (holding)
    lines.push(
      kind === 'removal'
        ? `We still hold ${holding}.`
        : `We hold ${holding}, which we will remove if you wish.`,
    );
  else if (!wasRemoved) lines.push(`We hold no card for ${domain}. A domain without a card is never stored.`);
  return lines;
}

/** It claims only what the case's history and the store show to be so. */
export function draftReply(
  theCase: Case,
  standings: readonly Standing[],
  identity: Identity | null,
): ReplyDraft {
  const { id, kind, sender, subject, message, history } = theCase;
  const lastCheck = history.findLast(({ action }) => action === 'signature-checked');
  const done = history
    .filter((event) => event.action === 'removed' || event === lastCheck)
    .flatMap(({ forReply }) => forReply ?? []);
  const wasRemoved = (domain: string): boolean =>
    history.some(({ action, forReply }) => action === 'removed' && forReply?.includes(` ${domain}`));
  const paragraphs = [
    'Hello,',
    OPENINGS[kind],
    ...done,
    ...standings.map((standing) => standingLines(kind, standing, wasRemoved(standing.domain)).join(' ')),
    standings.length === 0 && 'Please tell us which domain this concerns.',
    !lastCheck && !/signature-input/i.test(message) && QUESTIONS[kind],
    identity && `What we request, and how to verify it, is set out at ${identity.policyUrl}`,
    `Kind regards,\n${identity ? `The operators of ${identity.token}` : 'The census operators'} (case ${id})`,
  ];
  return {
    to: sender,
    subject: /^re:/i.test(subject) ? subject : `Re: ${subject || CASE_KIND_LABELS[kind]}`,
    body: paragraphs.filter(Boolean).join('\n\n'),
  };
}
