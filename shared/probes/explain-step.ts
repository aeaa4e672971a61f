import { groupBy } from '../basics/collections';
import { lowerFirst } from '../basics/format';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH, type StepPath } from '../census/method';
import type { Classification } from '../census/outcomes';
import { explainBody } from './explain-body';
import { WAIVE_CLIENT_CERTIFICATE, explainFailure } from './explain-failure';
import { PUBLISH, listed, type Explanation } from './explanation';
import { lastRequestOf, type RequestTrace, type Trace } from './trace';
import { describeWithheld } from './trace-text';

const ANSWER_ROBOTS = 'Answer robots.txt with 200, or with 404 if there is none.';
const OPEN_TO_ALL =
  'Exempt /.well-known/ from login, bot protection and rate limits: a public card must be readable by anyone.';
const STAY_ON_SITE =
  'A redirect is followed only within the domain and its www. form, over HTTPS, three times at most.';

/** Why one step of a probe gave no card, and what the site's owner can change. */
export function explainStep(trace: Trace, step: StepPath, result: Classification): Explanation {
  const { outcome, detail } = result;
  const request = lastRequestOf(trace, step);
  switch (outcome) {
    case 'json-not-card':
    case 'not-json':
      return explainBody(step, request);
    case 'http-error':
      return explainStatus(step, Number(detail), request);
    case 'redirect-error':
      return explainRedirect(trace, step);
    case 'robots-disallowed':
      return explainRobots(trace, detail);
    default:
      return explainFailure(result, request, trace.startedAt);
  }
}

function explainStatus(step: StepPath, status: number, request: RequestTrace | undefined): Explanation {
  const fixes = fixesForStatus(status, request?.body?.text ?? '');
  const url = request && new URL(request.url);
  if (!url || url.pathname + url.search === step)
    return { cause: `${step} answers with status ${status}`, fixes };
  return {
    cause: `${step} redirects to ${url.href}, which answers with status ${status}`,
    fixes: ['Exempt /.well-known/ from this redirect.', ...fixes],
  };
}

function fixesForStatus(status: number, body: string): string[] {
  // nginx finishes the handshake, and refuses the request.
  if (status === 496 || (status === 400 && /SSL certificate/i.test(body))) return [WAIVE_CLIENT_CERTIFICATE];
  if (status === 403)
    return [
      OPEN_TO_ALL,
      'Let the server read the file and its folders, and lift any rule that denies paths beginning with a dot.',
    ];
  if (status === 401 || status === 429) return [OPEN_TO_ALL];
  if (status === 426 || status === 505) return ['Offer HTTP/1.1 beside HTTP/2.'];
  if (status === 405 || status === 406) return ['Answer a GET that has "Accept: application/json" there.'];
  return status >= 500 ? ["Look for this request in the server's error log, and fix its cause."] : [PUBLISH];
}

function explainRedirect({ entries }: Trace, step: StepPath): Explanation {
  const hop = entries
    .filter((entry) => entry.kind === 'withheld')
    .find((entry) => entry.redirect && entry.step === step);
  const files = step === ROBOTS_PATH ? 'robots.txt and the card' : 'the card';
  const fixes = [`Serve ${files} without this redirect. ${STAY_ON_SITE}`];
  if (!hop)
    return {
      cause: `robots.txt redirects to ${step}, which is never requested twice`,
      fixes: [ANSWER_ROBOTS],
    };
  if (hop.reason === 'bad-location')
    return { cause: `${step} redirects without a usable Location header`, fixes };
  if (hop.reason !== 'cross-host')
    return { cause: `${step} redirects to ${hop.url}, and ${lowerFirst(describeWithheld(hop))}`, fixes };
  const { host } = new URL(hop.url);
  return {
    cause: `${step} redirects to another host, ${host}`,
    fixes: [
      `Serve ${files} on this domain, as a copy or through a proxy, instead of redirecting to ${host}. The card's endpoint can stay on that host.`,
    ],
  };
}

function explainRobots(trace: Trace, detail: string | null): Explanation {
  if (detail === 'redirect') {
    const { cause, fixes } = explainRedirect(trace, ROBOTS_PATH);
    return { cause: `${cause}, which disallows the whole site`, fixes };
  }
  if (detail !== 'rules')
    return {
      cause: `robots.txt answers with status ${detail}, which disallows the whole site`,
      fixes: [ANSWER_ROBOTS],
    };

  // The card may be at either path, so both are opened.
  const disallowed = [CARD_PATH, LEGACY_CARD_PATH].flatMap((path) => {
    const { rule, stronger = [] } =
      trace.robots.find(({ target, allowed }) => target === path && !allowed) ?? {};
    return rule ? { path, rule, stronger } : [];
  });
  const causes = [
    ...groupBy(disallowed, ({ rule }) => `line ${rule.line} of robots.txt, "${rule.text}",`),
  ].map(([rule, paths]) => `${rule} disallows ${listed(paths.map(({ path }) => path))}`);
  // The longer pattern wins, so an Allow line cannot outdo every rule. A deleted line could leave its group empty.
  const stronger = [...new Set(disallowed.flatMap((each) => each.stronger.map(({ line }) => line)))].sort(
    (a, b) => a - b,
  );
  const allows = listed(disallowed.map(({ path }) => `"Allow: ${path}"`));
  return {
    cause: causes.join(', and '),
    fixes: [
      stronger.length > 0
        ? `In robots.txt, replace ${stronger.length > 1 ? 'each of lines' : 'line'} ${listed(stronger)} with ${allows}.`
        : `In robots.txt, add ${allows} below line ${disallowed[0]?.rule.line}.`,
    ],
  };
}
