import { lowerFirst, plural } from '../basics/format';
import { COUNTED_THOUGH_INVALID } from '../cards/validation';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH, type StepPath } from '../census/method';
import { OUTCOME_TEXT, type Classification } from '../census/outcomes';
import type { SiteCause } from '../crawls/conditions';
import { holdsCard } from './body-kind';
import { explainStep } from './explain-step';
import { PUBLISH, listed } from './explanation';
import { lastRequestOf, requestsOf, responseHeader, type ProbeResult, type Trace } from './trace';

export interface Verdict {
  /** The same for every site with that cause. */
  code: string;
  sentence: string;
  /** It introduces the steps. */
  heading: string;
  /** All that there is to do, in order. */
  steps: string[];
  /** What the probe says nothing about, although one might think so. */
  caveats: string[];
}

type Diagnosis = Pick<Verdict, 'sentence' | 'steps'> & { code?: string };

const UNSEEN: Record<SiteCause, (domain: string, host: string) => Diagnosis> = {
  'no-ipv6': (domain, host) => ({
    sentence: `No verdict on ${domain}: ${host} has only IPv6 addresses, and no IPv6 connection succeeded on this network.`,
    steps: [`To be counted from any network, give ${host} an A record too.`],
  }),
  'no-ipv4': (domain, host) => ({
    sentence: `No verdict on ${domain}: ${host} could be tried only over IPv4, and no IPv4 connection succeeded on this network.`,
    steps: ['Probe again from a network that has IPv4.'],
  }),
  filtered: (domain, host) => ({
    sentence: `No verdict on ${domain}: the resolver gives ${host} the address 0.0.0.0 or ::, or the one that it gives for a name that filters block. That suggests a filter, but a site can also publish such an address.`,
    steps: [
      `Probe again through a resolver that does not filter. If its answer is the same, give ${host} a public A or AAAA record.`,
    ],
  }),
  refused: (domain, host) => ({
    sentence: `No verdict on ${domain}: the server or network that hosts ${host} was refusing requests for many of its sites.`,
    steps: ['Probe it again later, by itself.'],
  }),
};

export function verdictOf(probe: ProbeResult): Verdict {
  const { domain: typed, outcome, trace } = probe;
  const name = outcome === 'invalid-domain' ? typed : (trace.entries[0]?.url.split('/')[2] ?? typed);
  const caveats = [
    name !== typed && unaskedUrl(typed, trace),
    trace.listedAs &&
      `The usual Tranco list has no subdomains, so a crawl of it would check only ${trace.listedAs}, if it lists this site at all. Probe that name to get its result.`,
    describeCensusOutcome(probe),
    variesByVersion(trace) &&
      'The response varies by the A2A-Version request header. The census sends none, so a client that sends it may get another card.',
  ];
  return {
    code: trace.unseen?.cause ?? (probe.card ? 'card' : (outcome ?? 'local-problem')),
    ...diagnose(name, probe),
    heading: headingOf(probe),
    caveats: caveats.filter((caveat) => typeof caveat === 'string'),
  };
}

/** Where it differs from what the verdict leads with. */
function describeCensusOutcome({ card, outcome, detail, trace }: ProbeResult): string | false {
  if (card || !outcome || !trace.outranked || !trace.decidedBy) return false;
  return `The census's outcome is "${lowerFirst(OUTCOME_TEXT[outcome].label)}"${detail ? ` (${detail})` : ''}, from the older path, ${LEGACY_CARD_PATH}.`;
}

function headingOf({ outcome, card }: ProbeResult): string {
  if (card) return 'To reach more clients:';
  return outcome === null || outcome === 'invalid-domain' ? 'What to try:' : "For the site's owner:";
}

function variesByVersion(trace: Trace): boolean {
  return requestsOf(trace)
    .filter(({ step }) => step !== ROBOTS_PATH)
    .some((request) => /(^|[\s,])a2a-version\s*(,|$)/i.test(responseHeader(request, 'vary').join()));
}

/** Numbered, if there are several. */
export function stepLines({ steps }: Verdict): string[] {
  return steps.length > 1 ? steps.map((step, index) => `${index + 1}. ${step}`) : steps;
}

export function verdictText(probe: ProbeResult): string {
  const verdict = verdictOf(probe);
  return [verdict.sentence, ...stepLines(verdict), ...verdict.caveats].join('\n');
}

function unaskedUrl(typed: string, { entries }: Trace): string | false {
  const text = typed.includes('//') ? typed.replace(/^\s*\/\//, 'https://') : `https://${typed.trim()}`;
  if (!URL.canParse(text)) return false;
  const { origin, port, pathname, search } = new URL(text);
  const url = origin + pathname + search;
  const isSiteItself = port === '' && pathname === '/' && search === '';
  return (
    !isSiteItself &&
    !entries.some((entry) => entry.kind === 'request' && entry.url === url) &&
    `${url} was not requested, so this verdict does not apply to it. The census looks only at the two well-known paths, over HTTPS on port 443.`
  );
}

function diagnose(name: string, { outcome, detail, card, cardErrors, trace }: ProbeResult): Diagnosis {
  if (trace.unseen) return UNSEEN[trace.unseen.cause](name, trace.unseen.host);
  if (outcome === null)
    return {
      sentence: `No verdict on ${name}: there was a local network or DNS problem during the probe.`,
      steps: [],
    };
  if (outcome === 'invalid-domain')
    return {
      sentence: `${name} is not a public host name, so nothing was sent.`,
      steps: [fixForName(name, trace.meant)],
    };
  if (outcome === 'opted-out')
    return {
      sentence: `${name} was sent no request: the opt-out entry ${trace.optOut ?? name} covers it.`,
      steps: ['To be counted again, ask the operator to delete the opt-out.'],
    };
  if (!card) return diagnoseMiss(name, trace, { outcome, detail });

  const sentence = `${name} serves a ${card.shape === 'card-v1' ? 'v1.0' : 'v0.3'} Agent Card with ${plural(card.skills, 'skill')} at ${card.path}${cardErrors ? `, but it has ${plural(cardErrors, 'error')}` : ''}.`;
  const steps = cardErrors
    ? [`Fix the card's errors, which the validator lists. ${COUNTED_THOUGH_INVALID}`]
    : [];
  if (card.path === CARD_PATH || !trace.outranked) return { sentence, steps };
  const fixes = isAbsence(trace.outranked)
    ? ['Serve it there too.']
    : explainStep(trace, CARD_PATH, trace.outranked).fixes;
  return {
    sentence,
    steps: [
      ...steps,
      [`The card counts, but current clients look only at ${CARD_PATH}.`, ...fixes].join(' '),
    ],
  };
}

function fixForName(typed: string, meant: string | undefined): string {
  if (typed.includes('_'))
    return `A host name can have no underscore, and no public authority certifies one. Serve the card on ${meant ?? 'a domain of letters, digits and hyphens'}, and probe that.`;
  return meant
    ? `Probe ${meant}: the census takes a bare name, and always requests the standard paths on port 443.`
    : 'Probe a name in the public DNS, such as example.org. The census takes no IP address, no single label and no reserved ending such as .local or .test.';
}

function diagnoseMiss(name: string, trace: Trace, result: Classification): Diagnosis {
  const { decidedBy, outranked, passedOver } = trace;
  const results: [StepPath, Classification | undefined][] =
    decidedBy === ROBOTS_PATH
      ? [[ROBOTS_PATH, result]]
      : [
          [CARD_PATH, outranked ?? result],
          [LEGACY_CARD_PATH, outranked ? result : passedOver],
        ];
  const [first, second] = results.flatMap(([step, own]) =>
    own ? { step, result: own, request: lastRequestOf(trace, step), ...explainStep(trace, step, own) } : [],
  );
  if (!first) return { sentence: `${name} has no counted card.`, steps: [PUBLISH] };

  const isAlike =
    second?.cause.replaceAll(LEGACY_CARD_PATH, CARD_PATH) ===
    first.cause.replaceAll(LEGACY_CARD_PATH, CARD_PATH);
  // Both paths often redirect to one page, which is requested only once.
  const isRepeat = second?.result.detail === 'already-requested';
  const causes =
    !second || isAbsence(second.result) || isAlike || isRepeat ? [first.cause] : [first.cause, second.cause];
  // A card that was seen needs only its own faults fixed.
  const seen = [first, second].find(
    (each) => each?.request?.response && each.request.response.status < 300 && holdsCard(each.request),
  );
  const alsoAtNewPath =
    seen && seen === second
      ? [
          `Current clients look only at ${CARD_PATH}, so serve it there too.`,
          ...first.fixes.filter((fix) => fix !== PUBLISH),
        ]
      : [];
  const fixes = seen
    ? [...seen.fixes, ...alsoAtNewPath]
    : [...first.fixes, ...(causes.length > 1 ? (second?.fixes ?? []) : [])];
  const steps = [...new Set(fixes)].filter(
    (fix, _, all) => fix !== PUBLISH || !all.some((other) => other.endsWith(` ${PUBLISH}`)),
  );
  if (seen?.request?.body?.truncated)
    steps.push(
      'The probe read only its start, so also check the whole card with the validator: it must be JSON, with a supportedInterfaces array (v1.0), or a url and "protocolVersion": "0.3.0" (v0.3).',
    );
  const isTold = seen ?? steps.some((step) => step.includes(PUBLISH));
  const leading = seen ?? first;
  return {
    code: leading.code ?? codeOf(leading.result),
    sentence: `${name} has no counted card: ${causes.join('; and ')}.`,
    steps: isTold ? steps : [...steps, unreached(first.step, first.result, second?.result)],
  };
}

/** What lies behind a fault could not be seen, and may have faults of its own. */
function unreached(step: StepPath, { outcome, detail }: Classification, older?: Classification): string {
  const paths = older && isAbsence(older) ? CARD_PATH : `${CARD_PATH} or ${LEGACY_CARD_PATH}`;
  const hadNoHandshake =
    /network-error|timeout/.test(outcome) &&
    /dns|private-address|refused|unreachable|connect|tls/.test(detail ?? '');
  const checks = [
    hadNoHandshake && 'HTTPS works on port 443 with a valid certificate',
    step === ROBOTS_PATH && 'robots.txt answers 200 or 404 and allows the card',
    `the card is served as JSON, with status 200, at ${paths}`,
  ];
  return `The probe could check nothing beyond this problem, so also make sure that ${listed(checks.filter((check) => check !== false))}.`;
}

function codeOf(result: Classification): string {
  const { outcome, detail } = result;
  if (isAbsence(result)) return 'not-found';
  return detail && outcome !== 'not-json' ? `${outcome}:${detail}` : outcome;
}

function isAbsence({ outcome, detail }: Classification): boolean {
  return outcome === 'http-error' && (detail === '404' || detail === '410');
}
