export type Outcome = keyof typeof OUTCOME_TEXT;
export type CardShape = Extract<Outcome, 'card-v1' | 'card-v0.3'>;
export type RedirectFault = keyof typeof REDIRECT_TEXT;
export type Phase = keyof typeof DETAILS.timeout;
export type NetworkFault = keyof (typeof DETAILS)['network-error'];

export interface Classification {
  outcome: Outcome;
  detail: string | null;
}

export function isCard(outcome: Outcome | null): outcome is CardShape {
  return outcome === 'card-v1' || outcome === 'card-v0.3';
}

/** In the method's order, which is also the order of how informative a result is. */
export const OUTCOME_TEXT = {
  'card-v1': {
    label: 'Card, v1.0',
    meaning:
      'The site served a card with the shape of A2A v1.0: a JSON object with a supportedInterfaces array. It may still have errors.',
  },
  'card-v0.3': {
    label: 'Card, v0.3',
    meaning:
      'The site served a card with the shape of A2A v0.3: a JSON object with a url, and a protocolVersion or a preferredTransport. It may still have errors.',
  },
  'json-not-card': {
    label: 'JSON, not a card',
    meaning: 'A card path returned JSON without the fields that identify a v1.0 or v0.3 card.',
  },
  'not-json': {
    label: 'Not JSON',
    meaning:
      'A card path returned a 2xx response that is not JSON, such as the home page, or that is over 256 KiB.',
  },
  'http-error': {
    label: 'HTTP error',
    meaning: 'The card paths answered with a status outside 2xx. A 404 is the normal way to have no card.',
  },
  'redirect-error': {
    label: 'Redirect not followed',
    meaning: 'A card path returned a redirect that the census does not follow, such as one to another host.',
  },
  timeout: { label: 'Timed out', meaning: 'A request had no complete response within 5 seconds.' },
  'network-error': {
    label: 'Connection failed',
    meaning: 'DNS, the connection or TLS failed, or a CDN reported that the server behind it is down.',
  },
  'robots-disallowed': {
    label: 'Blocked by robots.txt',
    meaning:
      'robots.txt disallows both card paths, or its response (such as a 5xx) means that the whole site is disallowed.',
  },
  'opted-out': {
    label: 'Opted out',
    meaning: 'The domain or its network is on the opt-out list, so no request was sent.',
  },
  'invalid-domain': {
    label: 'Invalid name',
    meaning: 'The entry is not a public host name, so nothing was sent.',
  },
};

export const OUTCOMES = Object.keys(OUTCOME_TEXT) as readonly Outcome[];

export const REDIRECT_TEXT = {
  'bad-location': 'The Location header is missing or unusable',
  'cross-host': 'The redirect leads to another host',
  'not-https': 'The redirect leaves HTTPS',
  'bad-port': 'The redirect names a port other than 443',
  credentials: 'The redirect holds a user name or password',
  'opted-out': 'The redirect leads to an opted-out host',
  'robots-disallowed': 'The redirect leads to a path that robots.txt disallows',
  'already-requested': 'The redirect leads to a URL that was already requested',
  'too-many': 'There were more than three redirects',
};

const DETAILS = {
  'json-not-card': {
    'older-card': 'A card from before A2A 0.2.5, which the census does not count',
    object: 'A JSON object with neither card shape',
    'not-object': 'JSON that is not an object',
  },
  'not-json': {
    'text/html': 'An HTML page, usually the home page or an error page sent with status 200',
    'application/json': 'Labelled as JSON, but malformed or over 256 KiB',
    none: 'No Content-Type header',
    invalid: 'A Content-Type that is not a plain media type',
  },
  'http-error': {
    '401': 'Authentication is required',
    '403': 'Forbidden, often by bot protection',
    '404': 'Nothing is published at the card paths',
    '410': 'Gone',
    '429': 'Too many requests',
    '500': 'The server failed',
    '503': 'The server is unavailable',
  },
  'redirect-error': REDIRECT_TEXT,
  timeout: {
    dns: 'The name servers did not answer in time',
    connect: 'The server did not accept a connection in time',
    tls: 'The TLS handshake did not finish in time',
    response: 'The server did not answer in time',
    body: 'The body did not finish in time',
  },
  'network-error': {
    dns: 'The name has no address, or could not be looked up',
    refused: 'Nothing listens on port 443',
    unreachable: 'There is no route to the address',
    tls: 'The TLS handshake or the certificate failed',
    reset: 'The server closed the connection early',
    protocol: 'The reply is not valid HTTP',
    'private-address': 'The name points at a non-public address',
    '530': 'A CDN reports that the origin is unreachable',
  },
  'opted-out': { network: 'Its address is in a network that has opted out' },
  'robots-disallowed': {
    rules: 'A Disallow rule covers the card paths',
    redirect: 'robots.txt has a redirect that the census does not follow',
  },
};

const DETAIL_TEXT: Partial<Record<Outcome, Record<string, string>>> = DETAILS;

/** Whether a check can end like this. An edition publishes details, so no other text may pass for one. */
export function isPossibleDetail({ outcome, detail }: Classification): boolean {
  if (detail === null) return outcome === 'opted-out' || DETAIL_TEXT[outcome] === undefined;
  // An edition reduces media types to standard ones.
  if (outcome === 'not-json' || Object.hasOwn(DETAIL_TEXT[outcome] ?? {}, detail)) return detail !== '';
  return (outcome === 'http-error' || outcome === 'robots-disallowed') && /^\d{1,3}$/.test(detail);
}

/** One line, without a full stop, on what a detail means. */
export function describeDetail({ outcome, detail }: Classification): string {
  if (detail === null) return OUTCOME_TEXT[outcome].label;
  const known = DETAIL_TEXT[outcome] ?? {};
  if (Object.hasOwn(known, detail)) return known[detail] ?? detail;
  if (outcome === 'not-json') return `A body of type ${detail}`;
  if (outcome === 'robots-disallowed') return `robots.txt answered ${detail}, which disallows the whole site`;
  return `The server answered ${detail}`;
}

/** One colour for each outcome, everywhere, and always beside its name. Each reads on light and on dark. */
export const OUTCOME_COLOURS: Record<Outcome, string> = {
  'card-v1': '#12a46b',
  'card-v0.3': '#6fd0a4',
  'json-not-card': '#2f8be6',
  'not-json': '#8fbcf0',
  'http-error': '#a3abba',
  'redirect-error': '#9a7ae6',
  timeout: '#efb13c',
  'network-error': '#ea7565',
  'robots-disallowed': '#d680bd',
  'opted-out': '#a8835a',
  'invalid-domain': '#5d6675',
};
