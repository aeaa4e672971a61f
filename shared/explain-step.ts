import { explainFailure } from './explain-failure';
import { lowerFirst } from './format';
import { CARD_PATH, MAX_CARD_BYTES, ROBOTS_PATH, type StepPath } from './method';
import type { Classification } from './outcomes';
import { lastRequestOf, type RequestTrace, type Trace } from './trace';
import { describeWithheld } from './trace-text';

export interface Explanation {
  /** A clause, without a capital or a full stop. */
  cause: string;
  advice: string;
}

const PUBLISH = `Serve the card as JSON, with status 200, at ${CARD_PATH}.`;
const STAY_ON_SITE =
  'A redirect is followed only within the domain and its www. form, over HTTPS, three times at most.';

/** Why one step of a probe gave no card, and what the site's owner can change. */
export function explainStep(trace: Trace, step: StepPath, result: Classification): Explanation {
  const { outcome, detail } = result;
  const request = lastRequestOf(trace, step);
  switch (outcome) {
    case 'json-not-card':
      return explainJson(step, detail);
    case 'not-json':
      return explainBody(step, detail, request);
    case 'http-error':
      return { cause: `${step} answers with status ${detail}`, advice: adviceOnStatus(Number(detail)) };
    case 'redirect-error':
      return explainRedirect(trace, step);
    case 'robots-disallowed':
      return explainRobots(trace, step, detail);
    default:
      return explainFailure(result, request);
  }
}

function explainJson(step: StepPath, detail: string | null): Explanation {
  const where = step === CARD_PATH ? '' : ` Serve it at ${CARD_PATH}, where current clients look.`;
  return detail === 'older-card'
    ? {
        cause: `${step} holds a card from before A2A 0.2.5, which the method does not count`,
        advice: `Add a supportedInterfaces array (v1.0), or "protocolVersion": "0.3.0" beside url (v0.3).${where}`,
      }
    : {
        cause: `${step} holds JSON that has neither card shape`,
        advice: `Serve an object with a supportedInterfaces array (v1.0), or with url and protocolVersion (v0.3).${where}`,
      };
}

function explainBody(step: StepPath, mediaType: string | null, request?: RequestTrace): Explanation {
  const { text = '', truncated = false, bytes = 0 } = request?.body ?? {};
  const isMeantAsJson = /^\s*[{[]/.test(text);
  if (isMeantAsJson && truncated && bytes >= MAX_CARD_BYTES)
    return {
      cause: `${step} is over 256 KiB, where the census stops reading`,
      advice: 'Shorten the card to 256 KiB or less.',
    };
  if (isMeantAsJson)
    return {
      cause: `${step} holds JSON with a syntax error`,
      advice: 'Mend the syntax. JSON allows no comments, trailing commas or single quotation marks.',
    };
  if (mediaType === 'text/html')
    return {
      cause: `${step} answers with an HTML page (a soft 404)`,
      advice: `Exempt /.well-known/ from the site's catch-all route. ${PUBLISH}`,
    };
  return { cause: `${step} answers with a body that is not JSON`, advice: PUBLISH };
}

function adviceOnStatus(status: number): string {
  if ([401, 403, 429].includes(status))
    return 'Exempt /.well-known/ from login, bot protection and rate limits: a public card must be readable by anyone.';
  return status >= 500 ? `Look for this request in the server's error log. ${PUBLISH}` : PUBLISH;
}

function explainRedirect({ entries }: Trace, step: StepPath): Explanation {
  const hop = entries
    .filter((entry) => entry.kind === 'withheld')
    .find((entry) => entry.redirect && entry.step === step);
  const files = step === ROBOTS_PATH ? 'robots.txt and the card' : 'the card';
  const advice = `Serve ${files} without this redirect. ${STAY_ON_SITE}`;
  if (!hop)
    return {
      cause: `robots.txt redirects to ${step}, which is never requested twice`,
      advice: 'Answer robots.txt with 200, or with 404 if there is none.',
    };
  if (hop.reason === 'bad-location')
    return { cause: `${step} redirects without a usable Location header`, advice };
  if (hop.reason !== 'cross-host')
    return { cause: `${step} redirects to ${hop.url}, and ${lowerFirst(describeWithheld(hop))}`, advice };
  const { host } = new URL(hop.url);
  return {
    cause: `${step} redirects to another host, ${host}`,
    advice: `Serve ${files} on this domain, as a copy or through a proxy, instead of redirecting to ${host}. The card may still name an endpoint there.`,
  };
}

function explainRobots(trace: Trace, step: StepPath, detail: string | null): Explanation {
  if (detail === 'redirect') {
    const { cause, advice } = explainRedirect(trace, ROBOTS_PATH);
    return { cause: `${cause}, which bars the whole site`, advice };
  }
  const rule = trace.robots.find(({ target, allowed }) => target === step && !allowed)?.rule;
  if (!rule)
    return {
      cause: `robots.txt answers with status ${detail}, which bars the whole site`,
      advice: 'Answer robots.txt with 200, or with 404 if there is none.',
    };
  // The longer pattern wins, so an Allow line cannot outdo every rule.
  const canBeOutdone = rule.text.replace(/^[^:]*:\s*/, '').length <= CARD_PATH.length;
  return {
    cause: `line ${rule.line} of robots.txt, "${rule.text}", bars ${step}`,
    advice: canBeOutdone
      ? `Add "Allow: ${CARD_PATH}" below line ${rule.line} of robots.txt.`
      : `Delete line ${rule.line} of robots.txt.`,
  };
}
