import type { Header } from '../../shared/probes/trace';
import { afterIo } from './http/after-io';
import type { Connection } from './http/connection';
import type { HttpResponse } from './http/http-exchange';
import type { Suspicion, Verdict } from './judge';
import type { Network } from './network';
import type { EndTurn } from './pacer';
import { SiteConnections } from './site-connections';
import type { StepBudget } from './step-budget';
import type { RequestRecorder } from './trace-recorder';

export interface SiteRequest {
  host: string;
  path: string;
  maxBodyBytes: number;
  /** The request takes its share out. */
  budget: StepBudget;
  /** Called at the last moment, so that the signature is fresh. */
  headers: () => Header[];
  /** Asked again after every wait. */
  stillWanted: () => boolean;
  recorder?: RequestRecorder;
}

export type SiteReply = { kind: 'response'; response: HttpResponse } | { kind: 'unwanted' } | Verdict;

/** How a crawl follows a domain up to its first request. */
export interface SessionOwner {
  /** The domain has a slot, or its DNS is slow and it will not want one soon. */
  onProgress: (event: 'slot' | 'slow-dns') => void;
  /** Resolves when the first request may be sent. */
  claim: () => Promise<void>;
  /** The try that was claimed has ended, with a request or without. */
  onTried: (hasSent: boolean) => void;
}

type Attempt =
  | SiteReply
  | ({ kind: 'suspect' } & Suspicion)
  | { kind: 'shortage' }
  /** Nothing was done, since the moment is a bad one. */
  | { kind: 'later'; ms: number };

/** One request on its way, across its tries. */
interface Sending extends SiteRequest {
  addresses: readonly string[];
  /** When each dial began that came to nothing, and counts against the site. */
  lostAt: number[];
  hasLetClosePass: boolean;
  /** An earlier try that seems to have crossed the close of its connection, and so was never served. */
  crossing?: { connection: Connection; attempt: Attempt };
}

const SHORTAGE_WAIT_MS = 250;
const MOST_TRIES = 24;

/** The requests of one domain, one after another. None is written twice unless it provably never arrived. */
export class SiteSession {
  /** Whether any request has been written. Until then, the domain can still be checked afresh. */
  hasSent = false;
  private isCalledOff = false;
  private readonly addresses = new Map<string, string[]>();
  private readonly connections: SiteConnections;

  constructor(
    private readonly network: Network,
    private readonly owner?: SessionOwner,
  ) {
    this.connections = new SiteConnections(network);
  }

  async request(request: SiteRequest): Promise<SiteReply> {
    const found = this.addresses.get(request.host) ?? (await this.lookUp(request));
    const reply = Array.isArray(found)
      ? await this.send({ ...request, addresses: found, lostAt: [], hasLetClosePass: false })
      : found;
    request.recorder?.ended(reply.kind === 'failure' ? reply.failure : null);
    return reply;
  }

  /** Makes sure that nothing will be sent, if it is not too late for that. */
  callOff(): boolean {
    return (this.isCalledOff = !this.hasSent);
  }

  close(): void {
    this.connections.close();
  }

  /** Gives the addresses that may be dialled, or the reason why there are none. */
  private async lookUp({ host, budget, recorder }: SiteRequest): Promise<string[] | Verdict> {
    const { resolver, permits, judge } = this.network;
    recorder?.enter('dns', budget.remainingMs);
    const since = this.network.clock.now();
    const found = await resolver.resolve(host, budget.remainingMs, () => this.owner?.onProgress('slow-dns'));
    if (found.kind !== 'addresses') return found;
    budget.charge(found.ms, this.network.clock.now());
    const permitted = found.addresses.filter(permits);
    recorder?.resolved(found.addresses, permitted);
    if (permitted.length > 0) {
      this.addresses.set(host, permitted);
      return permitted;
    }
    recorder?.ended(null);
    return judge.verdictOnBarred(found.addresses, since);
  }

  private async send(request: Sending): Promise<SiteReply> {
    const { judge, watch, clock } = this.network;
    for (let tries = 0; tries < MOST_TRIES && !this.isCalledOff; tries++) {
      if (judge.isBlocked() && !(await judge.waitOutBlock())) break;
      const attempt = await this.takeTurn(request);
      if (attempt.kind === 'later') await clock.sleep(attempt.ms);
      else if (attempt.kind === 'shortage') {
        watch.ranShort();
        this.close();
        await clock.sleep(SHORTAGE_WAIT_MS);
      } else if (attempt.kind === 'suspect') {
        request.recorder?.ended(null);
        this.connections.leavePlaceIfUnused();
        const slowSince = attempt.failure.outcome === 'timeout' ? request.budget.slowSince : Infinity;
        const since = Math.min(attempt.since, slowSince);
        const verdict = await judge.verdictOn({ ...attempt, since }, request.lostAt);
        if (verdict.kind !== 'redial') return verdict;
        request.budget.refund();
        if (verdict.isChance) request.lostAt.push(attempt.since);
      } else return attempt;
    }
    return { kind: 'interrupted' };
  }

  private async takeTurn(request: Sending): Promise<Attempt> {
    const { slots, pacer, settings, judge } = this.network;
    const isFirst = !this.hasSent;
    request.recorder?.enter('wait');
    await this.connections.takePlace(isFirst);
    const endTurn = await pacer.turn(request.host, settings.originIntervalMs);
    if (isFirst && !this.isCalledOff) await this.owner?.claim();
    await slots.acquire(isFirst);
    this.owner?.onProgress('slot');
    const endAttempt = judge.attemptStarted();
    try {
      return await this.attempt(request, endTurn);
    } finally {
      endAttempt();
      endTurn(false);
      slots.release();
      if (isFirst) this.owner?.onTried(this.hasSent);
    }
  }

  private async attempt(request: Sending, endTurn: EndTurn): Promise<Attempt> {
    const stop = this.reasonToStop(request);
    if (stop) return stop;
    if (this.network.judge.isBlocked()) return { kind: 'later', ms: 0 };
    const kept = this.connections.kept(request.host);
    const unsafeMs = kept && !request.hasLetClosePass ? kept.unsafeForMs() : 0;
    if (unsafeMs > 0) {
      request.hasLetClosePass = true;
      return { kind: 'later', ms: unsafeMs };
    }
    const connection = kept ?? (await this.connect(request));
    if ('kind' in connection) return connection;
    if (request.crossing) {
      // The new handshake has measured the path once more.
      if (!request.crossing.connection.wasCrossed()) return request.crossing.attempt;
      request.recorder?.crossedClose();
    }
    const attempt = await this.write(request, connection, endTurn);
    if (attempt.kind !== 'suspect' || !connection.wasCrossed()) return attempt;
    request.crossing = { connection, attempt };
    return { kind: 'later', ms: 0 };
  }

  private async connect(request: Sending): Promise<Connection | Attempt> {
    const { host, addresses, budget, recorder } = request;
    const since = this.network.clock.now();
    recorder?.enter('connect', budget.remainingMs);
    const end = await this.connections.open(host, addresses, budget.remainingMs, recorder);
    if (end.kind === 'shortage') return end;
    if (end.kind === 'failure') return { kind: 'suspect', failure: end.failure, since, dialled: addresses };
    this.network.judge.connected(request.lostAt);
    budget.charge(end.ms, this.network.clock.now());
    return this.reasonToStop(request) ?? end.connection;
  }

  private async write(request: Sending, connection: Connection, endTurn: EndTurn): Promise<Attempt> {
    const { path, budget, maxBodyBytes, recorder } = request;
    const { idleSince: since, localAddress } = connection;
    const headers = request.headers();
    recorder?.enter('response', budget.remainingMs);
    this.hasSent = true;
    const ending = connection.get(path, headers, { limitMs: budget.remainingMs, maxBodyBytes, recorder });
    endTurn(true);
    const end = await ending;
    await afterIo();
    if (end.kind === 'failure')
      return { kind: 'suspect', failure: end.failure, since, dialled: null, localAddress };
    this.network.watch.siteAnswered();
    budget.charge(end.ms, this.network.clock.now());
    return { kind: 'response', response: end.response };
  }

  private reasonToStop(request: SiteRequest): SiteReply | null {
    if (this.isCalledOff) return { kind: 'interrupted' };
    return request.stillWanted() ? null : { kind: 'unwanted' };
  }
}
