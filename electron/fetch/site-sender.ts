import { STEP_TIME_MS } from '../../shared/census/method';
import type { SiteCause } from '../../shared/crawls/conditions';
import type { Failure, Header } from '../../shared/probes/trace';
import type { Handshake, Request } from '../health/observations';
import { EVIDENCE, PATIENCE, SENDING, SURGE } from '../health/tuning';
import type { HttpConnection } from '../net/http/connection';
import type { HttpResponse } from '../net/http/http-exchange';
import type { RequestRecorder } from '../net/trace-recorder';
import type { Line, Turn } from './line';
import type { EndTurn } from './origin-pacer';
import type { Route } from '../net/dns/find-route';
import type { Fetching } from './fetching';
import type { SurgeReporter } from './surge-reporter';

/** How a crawl follows a domain up to its first request. */
export interface Owner {
  /** Whether the domain has been put back after a local fault. */
  isRepeat: boolean;
  /** The domain has a slot, or will not want one soon. */
  onProgress: (event: 'slot' | 'slow-dns' | 'waiting') => void;
  /** Resolves when the first request may be sent. */
  claim: () => Promise<void>;
  /** The try that was claimed has ended, with a request or without. */
  onTried: (hasSent: boolean) => void;
}

/** The time that one step has for its DNS, connecting, hops and body. */
export class StepBudget {
  remainingMs = STEP_TIME_MS;
  /** When its first slow phase began. A timeout is attributed from that moment on. */
  slowSince = Infinity;

  charge(ms: number, now: number): void {
    this.remainingMs -= ms;
    if (ms > EVIDENCE.slowPhaseMs) this.slowSince = Math.min(this.slowSince, now - ms);
  }

  /** For when our own network may have taken the time. */
  refund(): void {
    if (this.slowSince < Infinity) this.remainingMs = STEP_TIME_MS;
    this.slowSince = Infinity;
  }
}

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

/** One request on its way, across its tries. */
export interface Sending extends SiteRequest {
  /** The lookups that are being tried again, and their unanswered queries. */
  lookUps: { tries: number; queries: number };
  /** The connections that failed, and count against the site. */
  lost: Handshake[];
  hasLetClosePass?: boolean;
  /** What its last connection took out of the budget. */
  connectMs: number;
  /** An earlier try that seems to have crossed the close of its connection, and so was never served. */
  crossing?: { connection: HttpConnection; end: TryEnd };
}

/** Nothing was learnt about the site. */
export type NoResult = { kind: 'unwanted' } | { kind: 'interrupted' } | { kind: 'unseen'; cause: SiteCause };

export const INTERRUPTED: NoResult = { kind: 'interrupted' };
export const REFUSED: NoResult = { kind: 'unseen', cause: 'refused' };

export type TryEnd =
  | { kind: 'response'; response: HttpResponse; attempt: Request }
  | { kind: 'not-connected'; failure: Failure; attempt: Handshake; addresses: string[] }
  | { kind: 'no-response'; failure: Failure; attempt: Request; connection: HttpConnection; aliveAt: number }
  /** Nothing was done, since the moment is a bad one. */
  | { kind: 'later'; ms: number }
  /** The domain has been sent nothing, and the line for its address or network is full. */
  | { kind: 'busy'; line: Line }
  | NoResult;

/** Makes single tries for one domain: it waits for every turn, connects if need be, writes once, and logs what happened. */
export class SiteSender {
  requests = 0;
  isCalledOff = false;
  /** The line that it waits in. */
  line: Line | null = null;
  /** One for each host. While it has any, it holds a place among the open sites. */
  private readonly connections = new Map<string, HttpConnection>();
  private hasPlace = false;
  private hasHadTurn = false;

  constructor(
    private readonly parts: Fetching,
    private readonly reporter: SurgeReporter,
    private readonly owner?: Owner,
  ) {}

  /** Until a request has been written, the domain can still be checked afresh. */
  get hasSent(): boolean {
    return this.requests > 0;
  }

  async tryOnce(request: Sending, route: Route): Promise<TryEnd> {
    const { clock, health, limits, originIntervalMs } = this.parts;
    const isFirst = !this.hasSent;
    request.recorder?.enter('wait');
    const endOriginTurn = await limits.origins.turn(request.host, originIntervalMs);
    const unsafeMs = this.waitForClose(request, this.kept(request.host));
    if (unsafeMs > 0) await clock.sleep(unsafeMs);
    const kept = this.kept(request.host);
    const address = kept?.address ?? route.addresses[0] ?? '';
    const lines = this.reporter.linesOf(address);
    const turn = lines.length > 0 ? await this.takeTurn(lines) : null;
    if (turn && 'kind' in turn) {
      endOriginTurn(false);
      return turn;
    }
    await this.takePlace(isFirst);
    if (isFirst && !this.isCalledOff) await this.owner?.claim();
    await limits.slots.acquire(isFirst);
    this.owner?.onProgress('slot');
    const scopes = [health.everything, ...lines.map(({ scope }) => scope)];
    const use = (at: string): boolean =>
      (!turn || at === address) &&
      scopes.every((scope) => scope.admits(this.reporter)) &&
      (turn?.use() ?? true);
    try {
      return await this.useSlot(request, route, use, endOriginTurn);
    } finally {
      turn?.end();
      endOriginTurn(false);
      limits.slots.release();
      if (isFirst) this.owner?.onTried(this.hasSent);
    }
  }

  /** For a domain that has to wait for a verdict. */
  leavePlaceIfUnused(): void {
    if (![...this.connections.keys()].some((host) => this.kept(host))) this.disconnect();
  }

  disconnect(): void {
    for (const connection of this.connections.values()) connection.close();
    this.connections.clear();
    if (this.hasPlace) this.parts.openSites.release();
    this.hasPlace = false;
  }

  private async takePlace(isFirstRequest: boolean): Promise<void> {
    if (!this.hasPlace) await this.parts.openSites.acquire(isFirstRequest);
    this.hasPlace = true;
  }

  private kept(host: string): HttpConnection | null {
    const open = this.connections.get(host);
    if (!open) return null;
    if (open.isUsable && !this.parts.health.brokeSince(open.idleSince)) return open;
    open.close();
    this.connections.delete(host);
    return null;
  }

  /** Gives the address's turn. The network's only spaces requests out, so that a wait for one address holds up no other. */
  private async takeTurn(lines: Line[]): Promise<Turn | TryEnd> {
    const isNew = !this.hasHadTurn;
    const full = isNew && this.owner && lines.find(({ room }) => room <= 0);
    if (full) return { kind: 'busy', line: full };
    let own: Turn | undefined;
    for (const line of lines.at(-1)?.scope.surge ? lines.toReversed() : lines) {
      const turn = line.takeIfFree(this.reporter) ?? (await this.waitIn(line));
      if (!turn) {
        own?.end();
        return REFUSED;
      }
      if (isNew) line.started++;
      if (line.network) own = turn;
      else if (line.pace.rate < Infinity) turn.use();
      else turn.end();
    }
    this.hasHadTurn = true;
    return own as Turn;
  }

  private async waitIn(line: Line): Promise<Turn | null> {
    let leave!: () => void;
    const granted = new Promise<Turn | null>(
      (grant) => (leave = line.join({ domain: this.reporter, grant }, !this.hasHadTurn)),
    );
    this.parts.limits.addresses.watch((this.line = line));
    this.owner?.onProgress('waiting');
    let impatientMs = 0;
    const stopWatching = this.parts.clock.every(SENDING.keepsConnectionMs, () => {
      this.disconnect();
      if (!this.reporter.isPatient && line.isStopped) impatientMs += SENDING.keepsConnectionMs;
      if (this.isCalledOff || impatientMs > PATIENCE.impatientMs) leave();
    });
    const turn = await granted;
    stopWatching();
    this.line = null;
    return turn;
  }

  /** `use` says whether an address may be sent something now. */
  private async useSlot(
    request: Sending,
    route: Route,
    use: (address: string) => boolean,
    endOriginTurn: EndTurn,
  ): Promise<TryEnd> {
    const stop = this.reasonToStop(request);
    if (stop) return stop;
    const kept = this.kept(request.host);
    const unsafeMs = this.waitForClose(request, kept);
    if (unsafeMs > 0) return { kind: 'later', ms: unsafeMs };
    if (!kept && !use(route.addresses[0] ?? '')) return { kind: 'later', ms: 0 };
    const connection = kept ?? (await this.connect(request, route));
    if ('kind' in connection) return connection;
    // Another address answered first, the handshake outlasted the turn, or a surge has begun.
    if (!use(connection.address)) return { kind: 'later', ms: 0 };
    if (request.crossing) {
      // The new handshake has measured the path once more.
      if (!request.crossing.connection.wasCrossed()) return request.crossing.end;
      request.recorder?.note({ resent: true });
    }
    const end = await this.write(request, connection, endOriginTurn);
    if (end.kind === 'response' || !connection.wasCrossed()) return end;
    request.crossing = { connection, end };
    return { kind: 'later', ms: 0 };
  }

  private async connect(request: Sending, route: Route): Promise<HttpConnection | TryEnd> {
    const { host, budget, recorder, lost } = request;
    const { clock, transport, health, limits, load } = this.parts;
    const address = route.addresses[0] ?? '';
    const usualLoss = limits.addresses.lineOf(address)?.scope.usualShare('lost-connection') ?? 0;
    const isRepeat = this.owner?.isRepeat || usualLoss >= SURGE.highestShare;
    // It was our choice to let the earlier connection go.
    budget.remainingMs += request.connectMs;
    request.connectMs = 0;
    const attempt = health.log.handshakes.start(clock.now(), {
      host,
      address,
      attempt: lost.length > 0 ? 'retry' : isRepeat ? 'repeat' : 'first',
    });
    recorder?.enter('connect', budget.remainingMs);
    const end = await transport.connect({ host, ...route, limitMs: budget.remainingMs, recorder });
    const now = clock.now();
    health.log.endHandshake(attempt, now, end);
    if (end.kind !== 'shortage') load.totals.connections++;
    if (end.kind === 'failure')
      return { kind: 'not-connected', failure: end.failure, attempt, addresses: end.addresses };
    if (end.kind === 'shortage') {
      this.disconnect();
      return { kind: 'later', ms: SENDING.shortageWaitMs };
    }
    this.reporter.passed('connect', end.address);
    this.connections.set(host, end.opened);
    route.addresses = [end.address, ...route.addresses.filter((other) => other !== end.address)];
    budget.charge((request.connectMs = end.ms), now);
    return this.reasonToStop(request) ?? end.opened;
  }

  private async write(request: Sending, connection: HttpConnection, endOriginTurn: EndTurn): Promise<TryEnd> {
    const { path, budget, maxBodyBytes, recorder } = request;
    const { clock, health, load } = this.parts;
    const { log } = health;
    // A request cannot be sent again, so it does not pay for what a slow link has taken.
    if (health.isSlow) budget.refund();
    const { idleSince: aliveAt, bytesReceived } = connection;
    const headers = request.headers();
    recorder?.enter('response', budget.remainingMs);
    this.requests++;
    const attempt = log.requests.start(clock.now(), { address: connection.address });
    const ending = connection.get(path, headers, { limitMs: budget.remainingMs, maxBodyBytes, recorder });
    endOriginTurn(true);
    load.requested(connection.address, attempt.startedAt);
    for (const { scope, pace } of this.reporter.linesOf(connection.address))
      if (!scope.surge) pace.sent(attempt.startedAt);
    const end = await ending;
    load.totals.bytes += connection.bytesReceived - bytesReceived;
    const now = clock.now();
    if (end.kind === 'response') {
      log.endRequest(attempt, now, 'answered');
      budget.charge(end.ms, now);
      return { kind: 'response', response: end.response, attempt };
    }
    const { failure } = end;
    log.endRequest(attempt, now, failure.outcome === 'timeout' ? 'timeout' : 'failed');
    return { kind: 'no-response', failure, attempt, connection, aliveAt };
  }

  /** How long to wait for a close that is likely to be on its way. A request waits for one only. */
  private waitForClose(request: Sending, kept: HttpConnection | null): number {
    const ms = kept && !request.hasLetClosePass ? Math.ceil(kept.unsafeForMs()) : 0;
    request.hasLetClosePass ||= ms > 0;
    return ms;
  }

  private reasonToStop(request: SiteRequest): TryEnd | null {
    if (this.isCalledOff) return INTERRUPTED;
    return request.stillWanted() ? null : { kind: 'unwanted' };
  }
}
