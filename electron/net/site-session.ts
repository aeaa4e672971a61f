import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure, Header } from '../../shared/trace';
import { Connection } from './connection';
import type { HttpResponse } from './http-exchange';
import type { Network } from './network';
import type { EndTurn } from './pacer';
import type { RequestRecorder } from './trace-recorder';

export interface SiteRequest {
  host: string;
  path: string;
  maxBodyBytes: number;
  /** What is left of the step's time. The request takes its share out. */
  budget: { remainingMs: number };
  /** Called at the last moment, so that the signature is fresh. */
  headers: () => Header[];
  /** Asked again after every wait. */
  stillWanted: () => boolean;
  recorder?: RequestRecorder;
}

export type SiteReply =
  | { kind: 'response'; response: HttpResponse }
  | { kind: 'failure'; failure: Failure }
  /** Our own side failed, so nothing was learnt about the site. */
  | { kind: 'interrupted' }
  | { kind: 'unwanted' };

type Attempt =
  | SiteReply
  | { kind: 'shortage' }
  /** A failure that is the site's only if our network worked from `since` on. */
  | { kind: 'suspect'; failure: Failure; since: number; localAddress?: string };

const SHORTAGE_WAIT_MS = 250;
const SHORTAGE_WAITS = 20;

/** A dial that found no route never left this machine, and the route may have been away for only a moment. */
function hadNoRoute({ failure }: { failure: Failure }): boolean {
  return (
    failure.outcome === 'network-error' &&
    failure.detail === 'unreachable' &&
    ['ENETUNREACH', 'ENETDOWN'].includes(failure.code ?? '')
  );
}

/** The requests of one domain, one after another, over one connection for each host. */
export class SiteSession {
  /** Whether any request has been written. Until then, the domain can still be checked afresh. */
  hasSent = false;
  private hadSlot = false;
  private pastRecall = false;
  private calledOff = false;
  private readonly addresses = new Map<string, string[]>();
  private readonly connections = new Map<string, Connection>();

  /** `onProgress` hears that the domain has a slot, or that its DNS is slow and it will not want one soon. */
  constructor(
    private readonly network: Network,
    private readonly onProgress: (event: 'slot' | 'slow-dns') => void = () => undefined,
  ) {}

  async request(request: SiteRequest): Promise<SiteReply> {
    const reply = (await this.lookUp(request)) ?? (await this.send(request));
    request.recorder?.ended(reply.kind === 'failure' ? reply.failure : null);
    return reply;
  }

  /** Makes sure that nothing will be sent, if it is not too late for that. */
  callOff(): boolean {
    this.calledOff = !this.pastRecall;
    return this.calledOff;
  }

  close(): void {
    for (const connection of this.connections.values()) connection.close();
    this.connections.clear();
  }

  /** Returns nothing once the host has addresses that may be dialled. */
  private async lookUp({ host, budget, recorder }: SiteRequest): Promise<SiteReply | null> {
    if (this.addresses.has(host)) return null;
    recorder?.enter('dns', budget.remainingMs);
    const since = performance.now();
    const found = await this.network.resolver.resolve(host, budget.remainingMs, () =>
      this.onProgress('slow-dns'),
    );
    if (found.kind !== 'addresses') return found;
    budget.remainingMs -= found.ms;
    const permitted = found.addresses.filter(this.network.permits);
    recorder?.resolved(found.addresses, permitted);
    if (permitted.length === 0) {
      recorder?.ended(null);
      // A network's login page gives every name its own address.
      if (!(await this.network.watch.vouchesFor(since, 'resolver'))) return { kind: 'interrupted' };
      const message = `The name resolves only to non-public addresses (${found.addresses.join(', ')}).`;
      return { kind: 'failure', failure: { outcome: 'network-error', detail: 'private-address', message } };
    }
    this.addresses.set(host, permitted);
    return null;
  }

  private async send(request: SiteRequest): Promise<SiteReply> {
    const { watch, interfaces } = this.network;
    let mayRedial = true;
    for (let waits = 0; waits < SHORTAGE_WAITS; waits++) {
      const attempt = await this.takeTurn(request);
      if (attempt.kind === 'suspect') {
        request.recorder?.ended(null);
        const vouched = await watch.vouchesFor(attempt.since, 'network');
        // A change of Wi-Fi can be seamless for new connections and still kill the open ones.
        const moved = attempt.localAddress !== undefined && !interfaces.has(attempt.localAddress);
        if (!vouched || moved) return { kind: 'interrupted' };
        if (!mayRedial || !hadNoRoute(attempt)) return { kind: 'failure', failure: attempt.failure };
        mayRedial = false;
        continue;
      }
      if (attempt.kind !== 'shortage') return attempt;
      // Nothing left this machine, so trying again repeats nothing.
      watch.ranShort();
      this.close();
      await sleep(SHORTAGE_WAIT_MS);
    }
    return { kind: 'interrupted' };
  }

  private async takeTurn(request: SiteRequest): Promise<Attempt> {
    const { slots, pacer, settings } = this.network;
    request.recorder?.enter('wait');
    const endTurn = await pacer.turn(request.host, settings.originIntervalMs);
    await slots.acquire(!this.hadSlot);
    this.hadSlot = true;
    this.onProgress('slot');
    try {
      return await this.exchange(request, endTurn);
    } finally {
      endTurn(false);
      slots.release();
    }
  }

  private async exchange(request: SiteRequest, endTurn: EndTurn): Promise<Attempt> {
    const { host, budget, recorder } = request;
    const early = this.reasonToStop(request);
    if (early) return early;
    const kept = this.keptConnection(host);
    const connection = kept ?? (await this.connect(request));
    if (!(connection instanceof Connection)) return connection;
    const late = kept ? null : this.reasonToStop(request);
    if (late) return late;

    this.pastRecall = true;
    const since = connection.idleSince;
    const headers = request.headers();
    recorder?.enter('response', budget.remainingMs);
    const end = await connection.get(request.path, headers, {
      limitMs: budget.remainingMs,
      maxBodyBytes: request.maxBodyBytes,
      recorder,
      onWrite: () => {
        this.hasSent = true;
        endTurn(true);
        recorder?.sent(connection.wireHeaders(headers), connection.address, kept !== null);
      },
    });
    if (end.kind === 'response') {
      this.network.watch.siteAnswered();
      budget.remainingMs -= end.ms;
      return { kind: 'response', response: end.response };
    }
    // The server had closed the idle connection before anything was written on it.
    if (kept && !end.written && end.failure.outcome !== 'timeout') return this.exchange(request, endTurn);
    return { kind: 'suspect', failure: end.failure, since, localAddress: connection.localAddress };
  }

  private reasonToStop(request: SiteRequest): SiteReply | null {
    if (this.calledOff) return { kind: 'interrupted' };
    return request.stillWanted() ? null : { kind: 'unwanted' };
  }

  /** A connection that sat through a sleep or an outage may be dead without knowing it. */
  private keptConnection(host: string): Connection | null {
    const connection = this.connections.get(host);
    if (!connection) return null;
    if (connection.isOpen && !this.network.watch.brokeSince(connection.idleSince)) return connection;
    connection.close();
    this.connections.delete(host);
    return null;
  }

  private async connect({ host, budget, recorder }: SiteRequest): Promise<Connection | Attempt> {
    const { clock, watch } = this.network;
    const since = performance.now();
    const startedAt = clock.now();
    recorder?.enter('connect', budget.remainingMs);
    const end = await this.network.dial(host, this.addresses.get(host) ?? [], budget.remainingMs, recorder);
    if (end.kind === 'shortage') return end;
    if (end.kind === 'failure') return { kind: 'suspect', failure: end.failure, since };
    watch.siteAnswered();
    budget.remainingMs -= clock.now() - startedAt;
    const connection = new Connection(host, end.socket, clock);
    this.connections.set(host, connection);
    return connection;
  }
}
