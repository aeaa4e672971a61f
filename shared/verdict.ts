import { plural } from './format';
import { CARD_PATH, ROBOTS_PATH } from './method';
import { REDIRECT_TEXT, describeDetail, type Outcome } from './outcomes';
import { decidingRequest, type ProbeResult, type RobotsDecision, type WithheldTrace } from './trace';

export interface Verdict {
  sentence: string;
  /** What the site's owner can change to be counted. */
  advice: string | null;
}

const PUBLISH = `Serve the card as JSON, with status 200, at ${CARD_PATH}.`;
const SERVE_HERE = 'Answer on the listed domain or its www. form, over HTTPS, within three redirects.';

export function describeWithheld({ reason, redirect }: WithheldTrace): string {
  if (reason === 'invalid-domain') return 'The name is not a public host name';
  if (reason === 'robots-failed') return 'robots.txt gave no permission to go on';
  if (reason === 'card-found') return 'The first card path already gave a card';
  if (reason === 'interrupted') return "This machine's own network failed";
  if (redirect) return REDIRECT_TEXT[reason];
  if (reason === 'opted-out') return 'The name is on the opt-out list';
  return reason === 'already-requested' ? 'A redirect already requested it' : 'robots.txt bars this path';
}

export function describeRobotsDecision({ group, rule }: RobotsDecision): string {
  const whose = group === 'own' ? "this bot's own group" : 'the * group';
  if (rule) return `line ${rule.line}, "${rule.text}", in ${whose}`;
  return group === 'none' ? 'it has no rules for this bot' : `no rule in ${whose} matches`;
}

export function verdictOf(probe: ProbeResult): Verdict {
  const { domain, outcome, detail, card, trace } = probe;
  if (outcome === null) {
    return {
      sentence: `No verdict on ${domain}: this machine's own network or resolver failed during the probe.`,
      advice: null,
    };
  }
  if (card) {
    const version = card.shape === 'card-v1' ? 'v1.0' : 'v0.3';
    return {
      sentence: `${domain} serves a ${version} Agent Card with ${plural(card.skills, 'skill')} at ${card.path}.`,
      advice:
        card.path === CARD_PATH
          ? null
          : `The card counts, but current clients look only at ${CARD_PATH}. Serve it there too.`,
    };
  }
  if (outcome === 'invalid-domain')
    return { sentence: `${domain} is not a public host name, so nothing was sent.`, advice: null };
  if (outcome === 'opted-out') {
    return {
      sentence: `${domain} is left alone: the opt-out entry ${trace.optOut ?? domain} covers it.`,
      advice: 'To be counted again, ask the operator to delete the opt-out.',
    };
  }
  const { cause, advice } = explain(probe, outcome);
  const general = describeDetail({ outcome, detail });
  return { sentence: `${domain} has no counted card: ${cause ?? lowerFirst(general)}.`, advice };
}

function lowerFirst(text: string): string {
  return text.charAt(0).toLowerCase() + text.slice(1);
}

interface Explanation {
  cause?: string;
  advice: string;
}

function explain(probe: ProbeResult, outcome: Outcome): Explanation {
  const { detail, trace } = probe;
  const step = trace.decidedBy ?? CARD_PATH;
  switch (outcome) {
    case 'json-not-card':
      return detail === 'older-card'
        ? {
            cause: `${step} holds a card from before A2A 0.2.5, which the method does not count`,
            advice: 'Add a supportedInterfaces array (v1.0), or a protocolVersion string beside url (v0.3).',
          }
        : {
            cause: `${step} holds JSON that has neither card shape`,
            advice:
              'Serve an object with a supportedInterfaces array (v1.0), or with url and protocolVersion (v0.3).',
          };
    case 'not-json':
      return detail === 'text/html'
        ? {
            cause: `${step} answers with an HTML page (a soft 404)`,
            advice: `Exempt /.well-known/ from the site's catch-all route. ${PUBLISH}`,
          }
        : {
            cause: `${step} answers with a body that is not JSON, or is over 256 KiB`,
            advice: `${PUBLISH} Keep it within 256 KiB.`,
          };
    case 'http-error':
      return {
        cause: `${step} answers with status ${detail}`,
        advice: ['401', '403', '429'].includes(detail ?? '')
          ? 'Exempt /.well-known/ from login, bot protection and rate limits: a public card must be readable by anyone.'
          : PUBLISH,
      };
    case 'redirect-error':
      return { cause: redirectCause(probe), advice: `Serve the card at the path itself. ${SERVE_HERE}` };
    case 'robots-disallowed':
      return explainRobots(probe);
    case 'timeout':
      return {
        advice: 'Each step has 5 seconds for DNS, connecting, redirects and the body. Answer within them.',
      };
    default:
      return explainConnection(probe);
  }
}

function redirectCause({ trace }: ProbeResult): string | undefined {
  const hop = trace.entries.find(
    (entry) => entry.kind === 'withheld' && entry.redirect && entry.step === trace.decidedBy,
  );
  if (hop?.kind !== 'withheld') return undefined;
  if (hop.reason === 'bad-location') return `${hop.step} redirects without a usable Location header`;
  if (hop.reason === 'cross-host') return `${hop.step} redirects to another host, ${new URL(hop.url).host}`;
  return `${hop.step} redirects to ${hop.url}, and ${lowerFirst(describeWithheld(hop))}`;
}

function explainRobots(probe: ProbeResult): Explanation {
  if (probe.detail === 'redirect') {
    return {
      cause: `${redirectCause(probe) ?? `${ROBOTS_PATH} redirects`}, which bars the whole site`,
      advice: `Serve robots.txt and the card without leaving the site. ${SERVE_HERE}`,
    };
  }
  const rule = probe.trace.robots.find((decision) => !decision.allowed)?.rule;
  if (!rule) return { advice: 'Answer robots.txt with 200, or with 404 if there is none.' };
  return {
    cause: `line ${rule.line} of robots.txt, "${rule.text}", bars the card paths`,
    advice: `Add "Allow: ${CARD_PATH}" to the group that holds line ${rule.line}.`,
  };
}

const BROKEN_CHAIN: Explanation = {
  cause: 'its certificate chain does not lead to a trusted authority',
  advice:
    'Serve the full chain: the certificate followed by its intermediates, from a public authority. Browsers fetch missing links, but most other clients do not.',
};

const SELF_SIGNED: Explanation = {
  cause: 'its certificate is self-signed',
  advice: 'Use a certificate from a public authority.',
};

const CERTIFICATE_FAULTS: Record<string, Explanation> = {
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: BROKEN_CHAIN,
  UNABLE_TO_GET_ISSUER_CERT: BROKEN_CHAIN,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: BROKEN_CHAIN,
  SELF_SIGNED_CERT_IN_CHAIN: BROKEN_CHAIN,
  DEPTH_ZERO_SELF_SIGNED_CERT: SELF_SIGNED,
  CERT_HAS_EXPIRED: { cause: 'its certificate has expired', advice: 'Renew the certificate.' },
  ERR_TLS_CERT_ALTNAME_INVALID: {
    cause: 'its certificate is for another name',
    advice: 'Use a certificate that names both the bare domain and its www. form.',
  },
};

function explainConnection({ detail, trace }: ProbeResult): Explanation {
  const failure = decidingRequest(trace)?.failure;
  const known = failure?.outcome === 'network-error' ? CERTIFICATE_FAULTS[failure.code ?? ''] : undefined;
  if (known) return known;
  return detail === 'dns' || detail === 'private-address'
    ? { advice: 'Give the domain itself, not only its www. form, a public A or AAAA record.' }
    : { advice: 'Serve HTTPS on port 443 of the domain itself.' };
}
