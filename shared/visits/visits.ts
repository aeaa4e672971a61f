import { formatCount, formatShare } from '../basics/format';

export const AGENTS_PATH = '/.well-known/agents.txt';

/** `read` opens pages. `act` may also send requests that change state, each after a confirmation. */
export type Scope = 'read' | 'act';

/** `failed`: a page answered with a 4xx. */
export type VisitState = 'running' | 'finished' | 'failed' | 'halted' | 'refused';

export type Question =
  | { kind: 'budget'; origin: string; sent: number; expected: number }
  | { kind: 'scope'; scope: Scope; method: string; url: string }
  /** `body` is a summary, with secrets masked. */
  | { kind: 'action'; method: string; url: string; body: string };

export interface VisitChoices {
  /** Whom the agent acts for. Sites see only a pseudonym of it. */
  user?: string;
  scopes?: Scope[];
  /** Requests that need no confirmation, such as `POST https://example.org/search*`. */
  templates?: string[];
  /** Shown when the visit asks to go past 150 requests to one origin. */
  expectedRequests?: number;
  headless?: boolean;
  /** Skips images, fonts and media. */
  textOnly?: boolean;
}

export interface Confirmation {
  question: Question;
  approved: boolean;
  /** The user's name, `template`, or `nobody`. */
  by: string;
  timestamp: string;
  /** A digest of the request's body, under a key that only the data folder has. */
  bodyHmac?: string;
  keyId: string;
  /** Ed25519, over the JSON of the fields above. */
  signature: string;
}

export interface AuditEntry {
  timestamp: string;
  method: string;
  /** Whatever in it may be a secret is replaced by a keyed digest. */
  url: string;
  /** Null for a request that was refused or got no response. */
  status: number | null;
  bytes: number;
  latencyMs: number;
  result: 'answered' | 'failed' | 'refused';
  /** Why it failed or was refused; or a 4xx response, less its secrets. */
  note: string | null;
  confirmations: Confirmation[];
  /** Canvass's own request for robots.txt or agents.txt, or for where one redirected. */
  isPolicyFile?: true;
  /** Canvass stopped reading the response, so its failure is not the site's. */
  isCutShort?: true;
}

/** `digest` is the SHA-256 of the entry's JSON, and `hash` that of the previous hash and this digest. */
export interface AuditLink {
  /** Null once it was removed on request. */
  entry: AuditEntry | null;
  digest: string;
  hash: string;
}

/** A signature over the last hash and the state, so that entries cannot be changed, added or cut off. */
export interface AuditSeal {
  keyId: string;
  publicKey: { kty: string; crv: string; x: string };
  signature: string;
  /** The digest of the visit's `urls` and `reason`, which is signed too. Seals made under format 4 have none. */
  summary?: string;
}

export interface VisitSummary {
  id: number;
  startedAt: string;
  urls: string[];
  state: VisitState;
  reason: string | null;
  /** Whether a removal has erased its pages and its reason. */
  isRedacted: boolean;
}

export interface VisitLog extends VisitSummary {
  chain: AuditLink[];
  seal: AuditSeal | null;
  /** In the export of a log that a removal has changed: the exporter's signature over what is left. */
  removalSeal?: AuditSeal;
}

export interface OriginBudget {
  origin: string;
  sent: number;
  /** Where the visit must ask again, or the publisher's cap if that is lower. */
  limit: number;
  perSecond: number;
  backoffSeconds: number;
  /** From agents.txt. It is shown, and never called. */
  authEndpoint: string | null;
  feedback: string | null;
}

export interface PageCapture {
  url: string;
  text: string | null;
  /** A PNG, in base64. */
  screenshot: string | null;
  /** What was kept out, and why. */
  withheld: string | null;
  /** Those of its `mailto:` links. */
  addresses: string[];
  /** It is marked no-store, so it may be shown and not saved. */
  isOnlyShown: boolean;
}

export interface LiveVisit {
  budgets: OriginBudget[];
  pages: PageCapture[];
}

export interface OpenQuestion {
  visitId: number;
  question: Question & { id: number };
}

export interface PublisherReport {
  host: string;
  requests: number;
  /** A 4xx, a 5xx or no response. A policy file that the site does not have is no error. */
  errors: number;
  months: { month: string; requests: number }[];
  topUrls: { url: string; requests: number }[];
  isOptedOut: boolean;
  agreedPerSecond: number | null;
}

export const GRANT_TYPES = ['authorization_code', 'device_code', 'token_exchange'] as const;

/** What the operator says of the OAuth grant by which a user authorised the agent. It holds no token. */
export interface OAuthGrant {
  user: string;
  issuer: string;
  /** The issuer's reference for the grant. */
  id: string;
  type: (typeof GRANT_TYPES)[number];
  scope: Scope;
  /** Its last day, in this machine's time zone. */
  expiresOn: string | null;
}

/** A level of the etiquette's own table. */
export interface Conformance {
  level: 2 | 3 | 4;
  /** What the next level needs. */
  needs: string[];
}

export interface AgentSettings {
  /** `vendor-product`. It defaults from the operator's identity. */
  name?: string;
  browserPath?: string;
  /** The policy page then leaves the agent out, and so a visit is refused. */
  makesNoVisits?: boolean;
  /** Requests a second, by host. */
  agreedRates?: Record<string, number>;
  grant?: OAuthGrant;
  /** What the latest check of the operator's site found at the agent's origin. */
  published?: { origin: string; hasReports: boolean; tokenKeyIds: string[] };
}

export function describeQuestion(question: Question): string {
  if (question.kind === 'budget')
    return `${question.origin} has had ${question.sent} requests from this visit, which expects at least ${question.expected}. Allow up to that many?`;
  if (question.kind === 'scope')
    return `This visit may only read, but the page wants to send ${question.method} ${question.url}. Allow requests that change something? You will be asked to confirm each one.`;
  return `Send ${question.method} ${question.url}?`;
}

const LEVEL_NAMES = { 2: 'Cooperative', 3: 'Authoritative', 4: 'Negotiated' };

export function describeLevel(level: Conformance['level']): string {
  return `conformance level ${level} (${LEVEL_NAMES[level]})`;
}

/** To hand over to the publisher. */
export function publisherReportText({
  host,
  requests,
  errors,
  months,
  topUrls,
  isOptedOut,
  agreedPerSecond,
}: PublisherReport): string {
  return [
    `Our browser agent's requests to ${host}`,
    `Requests: ${formatCount(requests)}\nErrors (4xx, 5xx or no response): ${formatCount(errors)}, or ${formatShare(errors, requests)}\nOpted out: ${isOptedOut ? 'yes' : 'no'}\nAgreed rate: ${agreedPerSecond ? `${agreedPerSecond} a second` : 'none'}`,
    ['By month', ...months.map((row) => `  ${row.month}  ${formatCount(row.requests)}`)].join('\n'),
    ['Most requested', ...topUrls.map((row) => `  ${formatCount(row.requests)}  ${row.url}`)].join('\n'),
  ].join('\n\n');
}
