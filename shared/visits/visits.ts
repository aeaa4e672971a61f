/** `read` opens pages. `act` may also send requests that change state, each after a confirmation. */
export type Scope = 'read' | 'act';

/** `failed`: a page answered with a 4xx. */
export type VisitState = 'running' | 'finished' | 'failed' | 'halted' | 'refused';

export type Question =
  | { kind: 'budget'; origin: string; sent: number; expected: number }
  | { kind: 'scope'; scope: Scope; method: string; url: string }
  /** `body` is a summary, with secrets masked. */
  | { kind: 'action'; method: string; url: string; body: string };

export interface Confirmation {
  question: Question;
  approved: boolean;
  /** The user's name, `template`, or `nobody`. */
  by: string;
  timestamp: string;
  bodySha256: string;
  keyId: string;
  /** Ed25519, over the JSON of the fields above. */
  signature: string;
}

export interface AuditEntry {
  timestamp: string;
  method: string;
  url: string;
  /** Null for a request that was refused or got no response. */
  status: number | null;
  bytes: number;
  latencyMs: number;
  result: 'answered' | 'failed' | 'refused';
  /** Why it failed or was refused; or a 4xx response, verbatim. */
  note: string | null;
  confirmations: Confirmation[];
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
  /** What the publisher's signals kept out. */
  withheld: string | null;
  /** Those of its `mailto:` links. */
  addresses: string[];
  /** It is marked no-store, so it may be shown and not saved. */
  isOnlyShown: boolean;
}

export interface LiveVisit {
  budgets: OriginBudget[];
  question: (Question & { id: number }) | null;
  pages: PageCapture[];
}

export interface OpenQuestion {
  visitId: number;
  question: NonNullable<LiveVisit['question']>;
}

export interface PublisherReport {
  host: string;
  requests: number;
  errors: number;
  months: { month: string; requests: number }[];
  topUrls: { url: string; requests: number }[];
  isOptedOut: boolean;
  agreedPerSecond: number | null;
}

export interface AgentSettings {
  /** `vendor-product`. It defaults from the operator's identity. */
  name?: string;
  browserPath?: string;
  /** Requests a second, by host. */
  agreedRates?: Record<string, number>;
}
