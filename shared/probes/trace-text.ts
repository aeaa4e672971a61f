import { formatMs } from '../basics/format';
import { REDIRECT_TEXT } from '../census/outcomes';
import type { RequestTrace, RobotsDecision, WithheldTrace } from './trace';
import { PHASE_LABELS, phasesOf } from './waterfall';

export const RESENT_NOTE =
  'The server closed the idle connection before this request could reach it, so it went out on a new one.';

export function describeWithheld({ reason, redirect }: WithheldTrace): string {
  if (reason === 'invalid-domain') return 'The name is not a public host name';
  if (reason === 'robots-failed') return 'robots.txt could not be read, so no more requests are sent';
  if (reason === 'card-found') return 'The first card path already gave a card';
  if (reason === 'interrupted')
    return 'A local network problem, or a provider that was refusing many sites, prevented it';
  if (redirect) return REDIRECT_TEXT[reason];
  if (reason === 'opted-out') return 'The opt-out list covers the site';
  return reason === 'already-requested'
    ? 'A redirect already requested it'
    : 'robots.txt disallows this path';
}

export function describeRobotsDecision({ group, rule }: RobotsDecision): string {
  const whose = group === 'own' ? "this bot's own group" : 'the * group';
  if (rule) return `line ${rule.line}, "${rule.text}", in ${whose}`;
  return group === 'none' ? 'it has no rules for this bot' : `no rule in ${whose} matches`;
}

export function describeEnding({ response, failure }: RequestTrace): string {
  return (
    [response?.status, failure && `${failure.outcome} (${failure.detail})`].filter(Boolean).join(', ') ||
    'no response'
  );
}

export function describeTiming(request: RequestTrace): string {
  return phasesOf(request, 0)
    .map(({ phase, ms }) => `${PHASE_LABELS[phase]} ${formatMs(ms)}`)
    .join(' · ');
}
