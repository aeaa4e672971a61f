import { groupBy } from '../basics/collections';
import { lowerFirst } from '../basics/format';
import { parseJson } from '../basics/json';
import { cdnSignsIn, MARKED_BODY_LENGTH, type Firewall } from '../census/cdns';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH, type StepPath } from '../census/method';
import { REDIRECT_TEXT, type Classification } from '../census/outcomes';
import { textOfBody, hasCardKeys, holdsCard } from './body-kind';
import { explainBody } from './explain-body';
import { WAIVE_CLIENT_CERTIFICATE, explainFailure } from './explain-failure';
import { PUBLISH, listed, type Explanation } from './explanation';
import { lastRequestOf, type RequestTrace, type Trace, type WithheldTrace } from './trace';

const ANSWER_ROBOTS = 'Answer robots.txt with 200, or with 404 if there is none.';
const OPEN_TO_ALL =
  'Exempt /.well-known/ from login, bot protection and rate limits: a public card must be readable by anyone.';
const LEAVE_REDIRECT = 'Exempt /.well-known/ from this redirect.';
const PUBLIC_PATHS = 'paths that start with /.well-known/, and /robots.txt';
/** From each vendor's documentation. */
const EXEMPTIONS: Partial<Record<Firewall, string>> = {
  Cloudflare: `In Cloudflare's security rules, add a custom rule with the Skip action for ${PUBLIC_PATHS}. No rule can skip Bot Fight Mode, so turn that off if it is on.`,
  Vercel: `In the project's Vercel Firewall, add a custom rule with the Bypass action for ${PUBLIC_PATHS}, above any rule that challenges or denies. If the challenge remains, turn off Attack Challenge Mode.`,
  'AWS WAF': `In the web ACL, add a rule with the Allow action for ${PUBLIC_PATHS}, and put it before the rule that has the Challenge or CAPTCHA action.`,
};
const LOGIN_ADDRESS = /(^|[/._-])(log-?[io]n|sign[-_]?in|sso|o?auth2?|authorize|cloudflareaccess)($|[/._-])/i;
const SIGN_IN_HOST =
  /(^|\.)(okta(preview|-emea)?\.com|microsoftonline\.com|auth0\.com|onelogin\.com|accounts\.google\.com)$/;
/** OAuth's, SAML's, or a way back to the card. An error page can name the path too, but does not offer to return to it. */
const LOGIN_QUERY =
  /[?&](client_id=|SAMLRequest=|(return|redirect|next|continue|callback|rd)\w*=[^&]*(well-known|robots\.txt))/i;
const STAY_ON_SITE =
  'A redirect is followed only within the domain and its www. form, over HTTPS, three times at most.';
const CARD_PATHS = [CARD_PATH, LEGACY_CARD_PATH];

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

function explainFirewall(step: StepPath, { response, body }: RequestTrace): Explanation | null {
  const { firewall, isChallenge } = cdnSignsIn(
    response?.headers ?? [],
    body?.text.slice(0, MARKED_BODY_LENGTH),
  );
  if (!firewall) return null;
  return {
    cause: `${step} ${isChallenge ? 'is answered with a bot challenge from' : 'is refused by the firewall of'} ${firewall}`,
    code: isChallenge ? 'bot-challenge' : 'firewall',
    fixes: [
      EXEMPTIONS[firewall] ??
        `Exempt ${PUBLIC_PATHS} from ${firewall}'s bot protection, or ask your host to.`,
    ],
  };
}

/** By the address alone: it is a login's, or carries the path to come back to. */
function isLogin({ hostname, pathname, search }: URL): boolean {
  return (
    LOGIN_ADDRESS.test(`${hostname.split('.').slice(0, -1).join('.')}${pathname}`) ||
    SIGN_IN_HOST.test(hostname) ||
    LOGIN_QUERY.test(search)
  );
}

function explainLogin(step: StepPath, { origin, pathname }: URL): Explanation {
  const fix =
    step === ROBOTS_PATH
      ? `Exempt ${PUBLIC_PATHS} from the login: a public card must be readable by anyone.`
      : OPEN_TO_ALL;
  return {
    code: 'login',
    cause: `${step} is behind a login: it redirects to ${origin}${pathname}`,
    fixes: [fix],
  };
}

function explainElsewhere(step: StepPath, url: URL, remark = ''): Explanation {
  const page =
    url.pathname === '/' && !remark ? 'the home page' : remark ? url.href : `another page, ${url.href}`;
  return {
    code: 'redirect-to-page',
    cause: `${step} is not served: it redirects to ${page}${remark}`,
    fixes: [LEAVE_REDIRECT, PUBLISH],
  };
}

/** A redirect that was followed to something other than a card. What is wrong with that page does not matter. */
function explainDetour(step: StepPath, request: RequestTrace): Explanation | null {
  const url = new URL(request.url);
  const status = request.response?.status;
  if (step === ROBOTS_PATH || !status || CARD_PATHS.includes(url.pathname) || holdsCard(request)) return null;
  if (status === 401 || isLogin(url)) return explainLogin(step, url);
  return explainElsewhere(step, url, status >= 300 ? `, which answers with status ${status}` : '');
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
  const url = URL.canParse(hop.url) ? new URL(hop.url) : null;
  if (url && isLogin(url)) return explainLogin(step, url);
  const isToPage = url && step !== ROBOTS_PATH && !CARD_PATHS.includes(url.pathname);
  // Such a redirect keeps to the method's limits, and only leads to the wrong place.
  if (isToPage && hop.reason === 'robots-disallowed')
    return explainElsewhere(step, url, ', which robots.txt disallows');
  const wasAnswered = entries.some(
    (entry) =>
      entry.kind === 'request' && entry.url === hop.url && !/^3/.test(String(entry.response?.status)),
  );
  if (isToPage && hop.reason === 'already-requested' && wasAnswered) return explainElsewhere(step, url);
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
    const redirect = explainRedirect(trace, ROBOTS_PATH);
    return {
      ...redirect,
      cause: `${redirect.cause}, so its rules could not be read, and the census requests nothing more`,
    };
  }
  if (detail !== 'rules')
    return {
      cause: `robots.txt answers with status ${detail}, which disallows the whole site`,
      fixes: [ANSWER_ROBOTS],
    };

  // The card may be at either path, so both are opened.
  const disallowed = CARD_PATHS.flatMap((path) => {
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
