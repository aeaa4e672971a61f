import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/basics/errors';
import { textOf } from '../../shared/basics/text';
import { headerValues, type Header } from '../../shared/probes/trace';
import type { AuditEntry, Confirmation } from '../../shared/visits/visits';
import { sha256Of } from '../base/hashes';
import { NetworkOptedOut, connectTo } from '../net/http/connect-to';
import type { HttpConnection } from '../net/http/connection';
import type { ReplyHead } from '../net/http/reply-parser';
import type { SocketTransport } from '../net/transport';
import type { AgentIdentity } from './agent-identity';
import type { AuditTrail } from './audit/audit-chain';
import type { Consent } from './consent';
import type { Governor, Turn } from './governor';
import { policyReader, type PolicyReader } from './publisher-policy';
import {
  MAX_BODY_BYTES,
  decodedBody,
  isRejection,
  signalsOf,
  type Delivery,
  type Outgoing,
  type Rejection,
  type Reply,
} from './upstream';

interface AgentRequest extends Outgoing {
  isPolicyFile: boolean;
  /** Aborts once whoever wanted it has stopped waiting. */
  abandoned: AbortSignal;
}

interface ForwarderParts {
  governor: Governor;
  identity: AgentIdentity;
  consent: Consent;
  trail: AuditTrail;
  transport: SocketTransport;
  isOptedOut: (host: string) => boolean;
  userAgent: () => string;
  expectedRequests: number;
}

/** The longest sleep between two decisions, so that an opt-out or a halt is heeded during a long wait. */
const LONGEST_SLEEP_MS = 250;
const DEADLINE_MS = 30_000;
const VERBATIM_BYTES = 16 * 1024;
/** Those that both the browser and Canvass can decode. */
const ACCEPT_ENCODING: Header = ['Accept-Encoding', 'gzip, deflate, br'];

const POLICY_REQUEST: Omit<AgentRequest, 'url'> = {
  method: 'GET',
  headers: [['Accept', 'text/plain, */*;q=0.1']],
  body: Buffer.alloc(0),
  isPolicyFile: true,
  abandoned: new AbortController().signal,
};

const CUT_SHORT = {
  kind: 'failed',
  reason: 'The visit ended before the response was complete.',
  isCutShort: true,
} as const;

/** Carries one request past the governor and to the site, and writes it in the audit log. */
export class Forwarder {
  /** Only these origins are told whom the visit acts for. */
  readonly navigatedTo = new Set<string>();
  private readonly policyOf: PolicyReader;
  private readonly waiting = new Map<string, number>();
  private readonly connections = new Set<HttpConnection>();

  constructor(private readonly parts: ForwarderParts) {
    this.policyOf = policyReader(parts.identity.agent.name, (url) =>
      this.deliver({ ...POLICY_REQUEST, url: new URL(url) }),
    );
  }

  /** An origin's robots.txt and agents.txt are read before anything else is sent there. */
  async deliver(request: AgentRequest): Promise<Delivery> {
    const { method, url, isPolicyFile } = request;
    if (!isPolicyFile && !this.parts.isOptedOut(url.hostname)) {
      const policy = await this.policyOf(url.origin);
      if ('reason' in policy) {
        this.refuse(method, url.href, policy.reason);
        return policy;
      }
      this.parts.governor.account(url.origin).policy = policy;
    }
    const withProvenance = this.navigatedTo.has(url.origin);
    const confirmations: Confirmation[] = [];
    this.waiting.set(url.origin, (this.waiting.get(url.origin) ?? 0) + 1);
    const turn = await this.clear(request, confirmations).finally(() =>
      this.waiting.set(url.origin, (this.waiting.get(url.origin) ?? 1) - 1),
    );
    if (typeof turn === 'string') return this.refuse(method, url.href, turn, confirmations);

    const timestamp = new Date().toISOString();
    const started = performance.now();
    const known = { timestamp, method, url: url.href };
    const marks = { confirmations, ...(isPolicyFile && { isPolicyFile }) };
    const record = this.parts.trail.expect({ ...known, ...outcomeOf(CUT_SHORT), latencyMs: 0, ...marks });
    const delivery = await this.send(request, turn, withProvenance).catch((error: unknown): Delivery => ({
      kind: error instanceof NetworkOptedOut ? 'refused' : 'failed',
      reason: messageOf(error),
    }));
    const latencyMs = Math.round(performance.now() - started);
    if (delivery.kind === 'answered' && isRejection(delivery.reply.status) && !isPolicyFile)
      delivery.rejection = await this.rejectionOf(request, delivery.reply);
    record({ ...known, ...outcomeOf(delivery), latencyMs, ...marks });
    return delivery;
  }

  refuse(method: string, url: string, reason: string, confirmations: Confirmation[] = []): Delivery {
    const refusal = { kind: 'refused', reason } as const;
    const timestamp = new Date().toISOString();
    this.parts.trail.record({ timestamp, method, url, ...outcomeOf(refusal), latencyMs: 0, confirmations });
    return refusal;
  }

  /** Stops waiting for the responses that are still on their way. */
  cutShort(): void {
    for (const connection of this.connections) connection.abort();
    this.connections.clear();
  }

  /** Resolves with the request's turn to go, or with the reason for a refusal. */
  private async clear(request: AgentRequest, confirmations: Confirmation[]): Promise<Turn | string> {
    const { governor, consent, expectedRequests } = this.parts;
    const { url, abandoned } = request;
    const attempt = attemptOf(request);
    let unapproved: string | null = null;
    for (;;) {
      const reason =
        governor.haltedBecause ?? (abandoned.aborted ? 'The page stopped waiting for it.' : unapproved);
      if (reason !== null) return reason;
      const isConfirmed = confirmations.some(({ question }) => question.kind === 'action');
      const expected = Math.max(
        expectedRequests,
        governor.account(url.origin).sent + (this.waiting.get(url.origin) ?? 0),
      );
      const isOptedOut = this.parts.isOptedOut(url.hostname);
      const decision = governor.decide({ ...request, attempt, isOptedOut, isConfirmed, expected });
      if (decision.kind === 'send') return decision.turn;
      if (decision.kind === 'refuse') return decision.reason;
      if (decision.kind === 'wait') {
        await sleep(Math.min(LONGEST_SLEEP_MS, Math.ceil(decision.ms)));
        continue;
      }
      const confirmation = await consent.obtain(decision.question, request, abandoned);
      confirmations.push(confirmation);
      const need =
        decision.question.kind === 'budget'
          ? 'More requests to this origin need consent'
          : 'A request that changes state needs a confirmation';
      if (!confirmation.approved)
        unapproved = `${need}, and ${confirmation.by === 'nobody' ? 'there is nobody to ask' : 'it was declined'}.`;
    }
  }

  /** Each request has a connection of its own, so none is ever sent again for a stale one. */
  private async send(request: AgentRequest, turn: Turn, withProvenance: boolean): Promise<Delivery> {
    const { governor, identity, transport, userAgent } = this.parts;
    const { method, url, body } = request;
    let connection: HttpConnection | undefined;
    try {
      const provenance = withProvenance ? await identity.provenanceFor(url, governor.scopes) : [];
      connection = await connectTo(transport, url.hostname, transport.connect);
      if (governor.haltedBecause) return { kind: 'refused', reason: governor.haltedBecause };
      this.connections.add(connection);
      const own: Header[] = [ACCEPT_ENCODING, ['User-Agent', userAgent()], ...identity.headersFor(url)];
      const headers: Header[] = [['connection', 'close'], ...request.headers, ...own, ...provenance];
      let statusText = '';
      const relay = (head: ReplyHead): void => {
        statusText = head.statusText;
        const [retryAfter] = headerValues(head.headers, 'retry-after');
        governor.answered({ method, url, attempt: attemptOf(request) }, head.status, retryAfter);
      };
      const exchange = connection.send(
        { method, path: url.pathname + url.search, headers, body },
        { limitMs: DEADLINE_MS, maxBodyBytes: MAX_BODY_BYTES, relay },
      );
      governor.written(turn);
      const end = await exchange;
      if (end.kind === 'response' && end.response.body?.end === 'whole')
        return { kind: 'answered', reply: { ...end.response, statusText, body: end.response.body.bytes } };
      if (!this.connections.has(connection)) return CUT_SHORT;
      return end.kind === 'failure'
        ? { kind: 'failed', reason: end.failure.message }
        : { kind: 'failed', reason: 'The response is over 32 MiB.', isCutShort: true };
    } finally {
      connection?.close();
      if (connection) this.connections.delete(connection);
      governor.ended(turn);
    }
  }

  /** An error page often repeats what was sent to it, and a request's body may be a password. */
  private async rejectionOf(request: Outgoing, reply: Reply): Promise<Rejection> {
    const text = textOf((await decodedBody(reply, VERBATIM_BYTES)).bytes);
    const mayKeepText = request.body.length === 0 && !signalsOf(reply.headers).includes('no-store');
    const withHead = (body: string): string => `${reply.status} ${reply.statusText}\n\n${body}`.trim();
    return {
      verbatim: withHead(text),
      kept: this.parts.identity.mask.response(withHead(mayKeepText ? text : ''), request),
    };
  }
}

/** With other credentials or another body, a request is a new one, and no retry. */
function attemptOf({ headers, body }: Outgoing): string {
  return `${sha256Of(headerValues(headers, 'authorization').join())} ${hash('sha256', body)}`;
}

function outcomeOf(
  delivery: Delivery,
): Pick<AuditEntry, 'status' | 'bytes' | 'note' | 'result' | 'isCutShort'> {
  if (delivery.kind === 'answered') {
    const { status, body } = delivery.reply;
    return { status, bytes: body.length, note: delivery.rejection?.kept ?? null, result: 'answered' };
  }
  const { kind, reason, ...marks } = delivery;
  return { status: null, bytes: 0, note: reason, result: kind, ...marks };
}
