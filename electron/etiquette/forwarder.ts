import { setTimeout as sleep } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { messageOf } from '../../shared/basics/errors';
import { headerValues } from '../../shared/probes/trace';
import type { AuditEntry, Confirmation } from '../../shared/visits/visits';
import { NetworkOptedOut } from '../net/http/downloader';
import type { AgentIdentity } from './agent-identity';
import { summariseBody } from './body-summary';
import type { Consent } from './consent';
import type { Governor } from './governor';
import { exchange, verbatim, type Outgoing, type Reply } from './upstream';
import type { VisitLedger } from './visit-ledger';

export interface AgentRequest extends Outgoing {
  isPolicyFile: boolean;
  /** Whether to tell the origin whom the visit acts for. */
  withProvenance: boolean;
  /** True once whoever wanted it has stopped waiting. */
  isAbandoned: () => boolean;
}

export type Delivery = { kind: 'answered'; reply: Reply } | { kind: 'refused' | 'failed'; reason: string };

export interface ForwarderParts {
  governor: Governor;
  ledger: VisitLedger;
  identity: AgentIdentity;
  consent: Consent;
  connect: (host: string) => Promise<TLSSocket>;
  isOptedOut: (host: string) => boolean;
  browserUserAgent: () => string;
  expectedRequests: number;
  record: (entry: AuditEntry) => void;
}

/** The longest sleep between two decisions, so that an opt-out or a halt is heeded during a long wait. */
const LONGEST_SLEEP_MS = 250;
/** Carries one request past the governor and to the site, and writes it in the audit log. */
export class Forwarder {
  private readonly waiting = new Map<string, number>();

  constructor(private readonly parts: ForwarderParts) {}

  async deliver(request: AgentRequest): Promise<Delivery> {
    const { origin } = request.url;
    const confirmations: Confirmation[] = [];
    this.waiting.set(origin, (this.waiting.get(origin) ?? 0) + 1);
    const refusal = await this.clear(request, confirmations).finally(() =>
      this.waiting.set(origin, (this.waiting.get(origin) ?? 1) - 1),
    );
    if (refusal !== null) return this.refuse(request.method, request.url.href, refusal, confirmations);

    const timestamp = new Date().toISOString();
    const started = performance.now();
    const delivery = await this.send(request).catch((error: unknown): Delivery => ({
      kind: error instanceof NetworkOptedOut ? 'refused' : 'failed',
      reason: messageOf(error),
    }));
    const latencyMs = Math.round(performance.now() - started);
    const outcome =
      delivery.kind === 'answered'
        ? {
            status: delivery.reply.status,
            bytes: delivery.reply.body.length,
            note: request.isPolicyFile ? null : await verbatim(delivery.reply, false),
          }
        : { status: null, bytes: 0, note: delivery.reason };
    this.parts.record({
      timestamp,
      method: request.method,
      url: request.url.href,
      ...outcome,
      latencyMs,
      result: delivery.kind,
      confirmations,
    });
    return delivery;
  }

  isOptedOut({ hostname }: URL): boolean {
    return this.parts.isOptedOut(hostname);
  }

  refuse(method: string, url: string, reason: string, confirmations: Confirmation[] = []): Delivery {
    this.parts.record({
      timestamp: new Date().toISOString(),
      method,
      url,
      status: null,
      bytes: 0,
      note: reason,
      latencyMs: 0,
      result: 'refused',
      confirmations,
    });
    return { kind: 'refused', reason };
  }

  /** Resolves with the reason for a refusal, or with null once the request may go. */
  private async clear(request: AgentRequest, confirmations: Confirmation[]): Promise<string | null> {
    const { governor, ledger, consent, expectedRequests } = this.parts;
    const { method, url, body, isPolicyFile } = request;
    const bodySummary = summariseBody(body, headerValues(request.headers, 'content-type')[0]);
    for (;;) {
      if (request.isAbandoned()) return ledger.haltedBecause ?? 'The page stopped waiting for it.';
      const isConfirmed = confirmations.some(({ question }) => question.kind === 'action');
      const expected = Math.max(
        expectedRequests,
        ledger.account(url.origin).sent + (this.waiting.get(url.origin) ?? 0),
      );
      const decision = governor.decide(ledger, {
        method,
        url,
        isPolicyFile,
        isOptedOut: this.isOptedOut(url),
        isConfirmed,
        bodySummary,
        expected,
      });
      if (decision.kind === 'send') return null;
      if (decision.kind === 'refuse') return decision.reason;
      if (decision.kind === 'wait') {
        await sleep(Math.min(LONGEST_SLEEP_MS, Math.ceil(decision.ms)));
        continue;
      }
      const confirmation = await consent.obtain(decision.question, body);
      confirmations.push(confirmation);
      const need =
        decision.question.kind === 'budget'
          ? 'More requests to this origin need consent'
          : 'A request that changes state needs a confirmation';
      if (!confirmation.approved)
        return `${need}, and ${confirmation.by === 'nobody' ? 'there is nobody to ask' : 'it was declined'}.`;
    }
  }

  private async send(request: AgentRequest): Promise<Delivery> {
    const { governor, ledger, identity, connect, browserUserAgent } = this.parts;
    const { url } = request;
    try {
      const prepare = async (): Promise<[Outgoing['headers'], TLSSocket]> => [
        request.withProvenance ? await identity.provenanceFor(url, ledger.scopes) : [],
        await connect(url.hostname),
      ];
      const [provenance, socket] = await prepare().finally(() => governor.written(url.origin));
      const headers = [...request.headers, ...identity.headersFor(url, browserUserAgent()), ...provenance];
      return {
        kind: 'answered',
        reply: await exchange(socket, { ...request, headers }, (status, retryAfter) =>
          governor.answered(ledger, request, status, retryAfter),
        ),
      };
    } finally {
      governor.ended(url.origin);
    }
  }
}
