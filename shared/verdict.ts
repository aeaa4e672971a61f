import { explainStep } from './explain-step';
import { plural } from './format';
import { CARD_PATH } from './method';
import type { Classification } from './outcomes';
import type { ProbeResult } from './trace';

export interface Verdict {
  sentence: string;
  /** What the site's owner can change to be counted. */
  advice: string | null;
  /** Set if a crawl of a Tranco list would not ask this name at all. */
  caveat?: string;
}

export function verdictOf(probe: ProbeResult): Verdict {
  const { listedAs } = probe.trace;
  const caveat = `Tranco lists this site as ${listedAs}, and a crawl asks only that name. Probe ${listedAs} to see what the census sees.`;
  return { ...judge(probe), ...(listedAs && { caveat }) };
}

export function verdictText(probe: ProbeResult): string {
  const { sentence, advice, caveat } = verdictOf(probe);
  return [sentence, advice, caveat].filter(Boolean).join('\n');
}

function judge({ domain, outcome, detail, card, trace }: ProbeResult): Verdict {
  if (outcome === null)
    return {
      sentence: `No verdict on ${domain}: this machine's own network or resolver failed during the probe.`,
      advice: null,
    };
  if (outcome === 'invalid-domain')
    return { sentence: `${domain} is not a public host name, so nothing was sent.`, advice: null };
  if (outcome === 'opted-out')
    return {
      sentence: `${domain} is left alone: the opt-out entry ${trace.optOut ?? domain} covers it.`,
      advice: 'To be counted again, ask the operator to delete the opt-out.',
    };

  // The outcome can be the older path's plain 404, while what the owner must mend lies at the current path.
  const hidden =
    trace.outranked && !isAbsence(trace.outranked) ? explainStep(trace, CARD_PATH, trace.outranked) : null;
  if (card) {
    const version = card.shape === 'card-v1' ? 'v1.0' : 'v0.3';
    const moveIt = `The card counts, but current clients look only at ${CARD_PATH}.`;
    return {
      sentence: `${domain} serves a ${version} Agent Card with ${plural(card.skills, 'skill')} at ${card.path}.`,
      advice: card.path === CARD_PATH ? null : `${moveIt} ${hidden?.advice ?? 'Serve it there too.'}`,
    };
  }
  const decided = explainStep(trace, trace.decidedBy ?? CARD_PATH, { outcome, detail });
  const advice = new Set([hidden?.advice, !(hidden && isAbsence({ outcome, detail })) && decided.advice]);
  return {
    sentence: `${domain} has no counted card: ${hidden ? `${hidden.cause}; and ` : ''}${decided.cause}.`,
    advice: [...advice].filter(Boolean).join(' '),
  };
}

function isAbsence({ outcome, detail }: Classification): boolean {
  return outcome === 'http-error' && (detail === '404' || detail === '410');
}
