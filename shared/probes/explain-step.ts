import { groupBy } from '../basics/collections';
import { lowerFirst } from '../basics/format';
import { parseJson } from '../basics/json';
import { cdnSignsIn, type Firewall } from '../census/cdn-headers';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH, type StepPath } from '../census/method';
import type { Classification } from '../census/outcomes';
import { textOfBody, hasCardKeys, holdsCard } from './body-kind';
import { explainBody } from './explain-body';
import { WAIVE_CLIENT_CERTIFICATE, explainFailure } from './explain-failure';
import { PUBLISH, listed, type Explanation } from './explanation';
import { lastRequestOf, type RequestTrace, type Trace } from './trace';
import { describeWithheld } from './trace-export';

const ANSWER_ROBOTS = 'Answer robots.txt with 200, or with 404 if there is none.';
const OPEN_TO_ALL =
  'Exempt /.well-known/ from login, bot protection and rate limits: a public card must be readable by anyone.';
const LEAVE_REDIRECT = 'Exempt /.well-known/ from this redirect.';
const PUBLIC_PATHS = 'paths that start with /.well-known/, and /robots.txt';
/** From each vendor's documentation. */
const EXEMPTIONS: Record<Firewall, string> = {
  Cloudflare: `In Cloudflare's security rules, add a custom rule with the Skip action for ${PUBLIC_PATHS}. No rule can skip Bot Fight Mode, so turn that off if it is on.`,
  Vercel: `In the project's Vercel Firewall, add a custom rule with the Bypass action for ${PUBLIC_PATHS}, above any rule that challenges or denies. If the challenge remains, turn off Attack Challenge Mode.`,
  'AWS WAF': `In the web ACL, add a rule with the Allow action for ${PUBLIC_PATHS}, and put it before the rule that has the Challenge or CAPTCHA action.`,
};
const LOGIN_ADDRESS = /(^|[/._-])(log-?[io]n|sign[-_]?in|sso|o?auth2?|authorize|cloudflareaccess)($|[/._-])/i;
const STAY_ON_SITE =
  'A redirect is followed only within the domain and its www. form, over HTTPS, three times at most.';

/** Why one step of a probe gave no card, and what the site's owner can change. */
export function explainStep(trace: Trace, step: StepPath, result: Classification): Explanation {
  const { outcome, detail } = result;
  const request = lastRequestOf(trace, step);
  const obstacle =
    request &&
    outcome !== 'redirect-error' &&
    (explainFirewall(step, request) ?? explainDetour(step, request));
  if (obstacle) return obstacle;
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

function explainFirewall(step: StepPath, { response }: RequestTrace): Explanation | null {
  const { firewall, isChallenge } = cdnSignsIn(response?.headers ?? []);
  if (!firewall) return null;
  return {
    cause: `${step} ${isChallenge ? 'is answered with a bot challenge from' : 'is refused by the firewall of'} ${firewall}`,
    fixes: [EXEMPTIONS[firewall]],
  };
}

/** By the address alone: it is a login's, or carries the path to come back to. */
function isLogin({ hostname, pathname, search }: URL): boolean {
  return (
    LOGIN_ADDRESS.test(`${hostname.split('.').slice(0, -1).join('.')}${pathname}`) ||
    /=[^&]*well-known/i.test(search)
  );
}

function explainLogin(step: StepPath, { origin, pathname }: URL): Explanation {
  return { cause: `${step} is behind a login: it redirects to ${origin}${pathname}`, fixes: [OPEN_TO_ALL] };
}

/** A redirect that was followed to something other than a card. What is wrong with that page does not matter. */
function explainDetour(step: StepPath, request: RequestTrace): Explanation | null {
  const url = new URL(request.url);
  const status = request.response?.status;
  if (
    step === ROBOTS_PATH ||
    !status ||
    [CARD_PATH, LEGACY_CARD_PATH].includes(url.pathname) ||
    holdsCard(request)
  )
    return null;
  if (status === 401 || isLogin(url)) return explainLogin(step, url);
  const end =
    status >= 300
      ? `${url.href}, which answers with status ${status}`
      : url.pathname === '/'
        ? 'the home page'
        : `another page, ${url.href}`;
  return { cause: `${step} is not served: it redirects to ${end}`, fixes: [LEAVE_REDIRECT, PUBLISH] };
}

function explainStatus(step: StepPath, status: number, request: RequestTrace | undefined): Explanation {
  // Only the start of such a body is kept.
  if (request?.body && !request.body.truncated && hasCardKeys(parseJson(textOfBody(request))))
    return {
      cause: `${step} sends the card with status ${status}`,
      fixes: [PUBLISH, ...explainBody(step, request).fixes],
    };
  return { cause: `${step} answers with status ${status}`, fixes: fixesForStatus(status) };
}

function fixesForStatus(status: number): string[] {
  if (status === 496) return [WAIVE_CLIENT_CERTIFICATE];
  // nginx finishes the handshake, and then refuses a request without a client certificate in this way.
  if (status === 400)
    return [
      `The server's error log says why it refused the request. If it asks for a client certificate: ${lowerFirst(WAIVE_CLIENT_CERTIFICATE)}`,
    ];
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
  if (step !== ROBOTS_PATH && URL.canParse(hop.url) && isLogin(new URL(hop.url)))
    return explainLogin(step, new URL(hop.url));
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
