import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/basics/errors';
import { textOf } from '../../shared/basics/text';
import { headerValues, type Header } from '../../shared/probes/trace';
import type { AuditEntry, Confirmation } from '../../shared/visits/visits';
import { sha256Of } from '../base/hashes';
import { NetworkOptedOut, connectTo } from '../net/http/connect-to';
import type { HttpConnection } from '../net/http/connection';
import type { SocketTransport } from '../net/transport';
import type { AgentIdentity } from './agent-identity';
import type { AuditTrail } from './audit/audit-trail';
import type { Consent } from './consent';
import type { Governor, Turn } from './governor';
import {
  decodedBody,
  exchange,
  isRejection,
  signalsOf,
  type Exchanged,
  type Outgoing,
  type Reply,
} from './upstream';

export interface AgentRequest extends Outgoing {
  isPolicyFile: boolean;
  /** Whether to tell the origin whom the visit acts for. */
  withProvenance: boolean;
  /** Aborts once whoever wanted it has stopped waiting. */
  abandoned: AbortSignal;
}

/** A 4xx as the site sent it, and as much of it as the log may keep. */
export interface Rejection {
  verbatim: string;
  kept: string;
}

export type Undelivered = Extract<Exchanged, { kind: 'failed' }> | { kind: 'refused'; reason: string };
export type Delivery = { kind: 'answered'; reply: Reply; rejection?: Rejection } | Undelivered;

export interface ForwarderParts {
  governor: Governor;
  identity: AgentIdentity;
  consent: Consent;
  trail: AuditTrail;
  transport: SocketTransport;
  isOptedOut: (host: string) => boolean;
  browserUserAgent: () => string;
  expectedRequests: number;
}

/** The longest sleep between two decisions, so that an opt-out or a halt is heeded during a long wait. */
const LONGEST_SLEEP_MS = 250;
const VERBATIM_BYTES = 16 * 1024;
/** Those that both the browser and Canvass can decode. */
const ACCEPT_ENCODING: Header = ['Accept-Encoding', 'gzip, deflate, br'];

const CUT_SHORT = {
  kind: 'failed',
  reason: 'The visit ended before the response was complete.',
  isCutShort: true,
} as const;

/** Carries one request past the governor and to the site, and writes it in the audit log. */
export class Forwarder {
  private readonly waiting = new Map<string, number>();
  private readonly connections = new Set<HttpConnection>();

  constructor(private readonly parts: ForwarderParts) {}

  async deliver(request: AgentRequest): Promise<Delivery> {
    const { method, url, isPolicyFile } = request;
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
    const delivery = await this.send(request, turn).catch((error: unknown): Delivery => ({
      kind: error instanceof NetworkOptedOut ? 'refused' : 'failed',
      reason: messageOf(error),
    }));
    const latencyMs = Math.round(performance.now() - started);
    if (delivery.kind === 'answered' && isRejection(delivery.reply.status) && !isPolicyFile)
      delivery.rejection = await this.rejectionOf(request, delivery.reply);
    record({ ...known, ...outcomeOf(delivery), latencyMs, ...marks });
    return delivery;
  }

  isOptedOut({ hostname }: URL): boolean {
    return this.parts.isOptedOut(hostname);
  }

  refuse(method: string, url: string, reason: string, confirmations: Confirmation[] = []): Undelivered {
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
      const isOptedOut = this.isOptedOut(url);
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

  private async send(request: AgentRequest, turn: Turn): Promise<Delivery> {
    const { governor, identity, transport, browserUserAgent } = this.parts;
    const { url } = request;
    let connection: HttpConnection | undefined;
    try {
      const provenance = request.withProvenance ? await identity.provenanceFor(url, governor.scopes) : [];
      connection = await connectTo(transport, url.hostname, transport.connect);
      if (governor.haltedBecause) return { kind: 'refused', reason: governor.haltedBecause };
      this.connections.add(connection);
      const headers = [
        ...request.headers,
        ACCEPT_ENCODING,
        ...identity.headersFor(url, browserUserAgent()),
        ...provenance,
      ];
      const exchanged = exchange(connection, { ...request, headers }, (head) =>
        governor.answered(
          { ...request, attempt: attemptOf(request) },
          head.status,
          headerValues(head.headers, 'retry-after')[0],
        ),
      );
      governor.written(turn);
      const delivery = await exchanged;
      return delivery.kind === 'failed' && !this.connections.has(connection) ? CUT_SHORT : delivery;
    } finally {
      connection?.close();
      if (connection) this.connections.delete(connection);
      governor.ended(turn);
    }
  }

  /** An error page often repeats what was sent to it, and a request's body may be a password. */
  private async rejectionOf(request: Outgoing, reply: Reply): Promise<Rejection> {
    const text = textOf((await decodedBody(reply, VERBATIM_BYTES)).bytes);
    const mayKeepText = request.body.length === 0 && !signalsOf(reply.headers).noStore;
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
    const { reply, rejection } = delivery;
    return {
      status: reply.status,
      bytes: reply.body.length,
      note: rejection?.kept ?? null,
      result: 'answered',
    };
  }
  const { kind, reason, ...marks } = delivery;
  return { status: null, bytes: 0, note: reason, result: kind, ...marks };
}
