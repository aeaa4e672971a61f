import { SLOTS } from '../../shared/census/method';
import type { Failure, Header } from '../../shared/probes/trace';
import type { Clock } from '../base/clock';
import type { HealthMonitor } from '../health/monitor';
import type { Handshake, Request } from '../health/observations';
import type { Connection } from '../net/http/connection';
import type { HttpResponse } from '../net/http/http-exchange';
import type { RequestRecorder } from '../net/trace-recorder';
import type { Transport } from '../net/transport';
import { AddressPacer, type Turn } from './address-pacer';
import { LoadMeter } from './load-meter';
import { OriginPacer, type EndTurn } from './origin-pacer';
import type { Route } from './site-addresses';
import { SiteConnections, type OpenConnection } from './site-connections';
import { Slots } from './slots';
import type { StepBudget } from './step-budget';

/** The requests in flight and the pacing, which a crawl and any probes beside it share. */
export interface RateLimits {
  slots: Slots;
  origins: OriginPacer;
  addresses: AddressPacer;
}

export function createRateLimits(clock: Clock): RateLimits {
  return { slots: new Slots(SLOTS), origins: new OriginPacer(clock), addresses: new AddressPacer(clock) };
}

export interface SenderParts {
  transport: Transport;
  health: HealthMonitor;
  limits: RateLimits;
  /** The domains that may have connections open. */
  openSites: Slots;
  originIntervalMs: number;
  load: LoadMeter;
}

/** How a crawl follows a domain up to its first request. */
export interface Owner {
  /** Whether the domain has been put back in line after a failure. */
  isRepeat: boolean;
  /** The domain has a slot, or will not want one soon. */
  onProgress: (event: 'slot' | 'slow-dns' | 'busy-address') => void;
  /** Resolves when the first request may be sent. */
  claim: () => Promise<void>;
  /** The try that was claimed has ended, with a request or without. */
  onTried: (hasSent: boolean) => void;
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
  /** The connections that failed, and count against the site. */
  lost: Handshake[];
  hasLetClosePass: boolean;
  /** What its last connection took out of the budget. */
  connectMs: number;
  /** An earlier try that seems to have crossed the close of its connection, and so was never served. */
  crossing?: { connection: Connection; end: TryEnd };
}

export type TryEnd =
  | { kind: 'response'; response: HttpResponse; attempt: Request }
  | { kind: 'not-connected'; failure: Failure; attempt: Handshake; addresses: string[] }
  | { kind: 'no-response'; failure: Failure; attempt: Request; connection: Connection; aliveAt: number }
  /** Nothing was done, since the moment is a bad one. */
  | { kind: 'later'; ms: number }
  /** The domain has been sent nothing, and the line for its address is full. */
  | { kind: 'busy'; address: string }
  | { kind: 'unwanted' }
  | { kind: 'interrupted' };

const SHORTAGE_WAIT_MS = 250;
/** A domain that waits longer for its address lets go of its connections. */
const SHORT_WAIT_MS = 1_500;
/** For a probe, and for a crawl that is pausing. */
export const IMPATIENT_WAIT_MS = 10_000;

/** Makes single tries for one domain: it waits for every turn, connects if need be, writes once, and logs what happened. */
export class SiteSender {
  /** Whether any request has been written. Until then, the domain can still be checked afresh. */
  hasSent = false;
  isCalledOff = false;
  /** Whether it waits for as long as a fault or a busy address takes. */
  isPatient: boolean;
  readonly connections: SiteConnections;
  private readonly clock: Clock;

  constructor(
    private readonly parts: SenderParts,
    private readonly owner?: Owner,
  ) {
    this.clock = parts.transport.awake.real;
    this.connections = new SiteConnections(parts.openSites, parts.health);
    this.isPatient = owner !== undefined;
  }

  async tryOnce(request: Sending, route: Route): Promise<TryEnd> {
    const { limits, originIntervalMs } = this.parts;
    const isFirst = !this.hasSent;
    request.recorder?.enter('wait');
    const endOriginTurn = await limits.origins.turn(request.host, originIntervalMs);
    const unsafeMs = this.waitForClose(request, this.connections.kept(request.host));
    if (unsafeMs > 0) await this.clock.sleep(unsafeMs);
    const kept = this.connections.kept(request.host);
    const address = kept?.connection.address ?? route.addresses[0] ?? '';
    const turn = limits.addresses.takeIfFree(address) ?? (await this.waitInLine(address, isFirst && !kept));
    if ('kind' in turn) {
      endOriginTurn(false);
      return turn;
    }
    const limit = isFirst && limits.addresses.limitOf(address);
    if (limit) limit.domains++;
    await this.connections.takePlace(isFirst);
    if (isFirst && !this.isCalledOff) await this.owner?.claim();
    await limits.slots.acquire(isFirst);
    this.owner?.onProgress('slot');
    try {
      return await this.useSlot(request, route, turn, endOriginTurn);
    } finally {
      turn.end();
      endOriginTurn(false);
      limits.slots.release();
      if (isFirst) this.owner?.onTried(this.hasSent);
    }
  }

  private async waitInLine(address: string, isNew: boolean): Promise<Turn | TryEnd> {
    const { addresses } = this.parts.limits;
    if (isNew && this.owner && addresses.roomAt(address) <= 0) return { kind: 'busy', address };
    let leave!: () => void;
    const granted = new Promise<Turn | null>((grant) => (leave = addresses.join(address, isNew, grant)));
    this.owner?.onProgress('busy-address');
    const stopWatching = this.clock.every(SHORT_WAIT_MS, () => {
      this.connections.close();
      const pauseMs = (addresses.limitOf(address)?.resumesAt ?? 0) - this.clock.now();
      if (this.isCalledOff || (!this.isPatient && pauseMs > IMPATIENT_WAIT_MS)) leave();
    });
    return (await granted.finally(stopWatching)) ?? { kind: 'interrupted' };
  }

  private async useSlot(request: Sending, route: Route, turn: Turn, endOriginTurn: EndTurn): Promise<TryEnd> {
    const stop = this.reasonToStop(request);
    if (stop) return stop;
    const kept = this.connections.kept(request.host);
    const unsafeMs = this.waitForClose(request, kept);
    if (unsafeMs > 0) return { kind: 'later', ms: unsafeMs };
    if (!kept) turn.use();
    const open = kept ?? (await this.connect(request, route));
    if ('kind' in open) return open;
    // Another address answered first, or the handshake outlasted the turn.
    if (open.connection.address !== turn.address || !turn.use()) return { kind: 'later', ms: 0 };
    if (request.crossing) {
      // The new handshake has measured the path once more.
      if (!request.crossing.connection.wasCrossed()) return request.crossing.end;
      request.recorder?.crossedClose();
    }
    const end = await this.write(request, open, endOriginTurn);
    if (end.kind === 'response' || !open.connection.wasCrossed()) return end;
    request.crossing = { connection: open.connection, end };
    return { kind: 'later', ms: 0 };
  }

  private async connect(request: Sending, route: Route): Promise<OpenConnection | TryEnd> {
    const { host, budget, recorder, lost } = request;
    const { transport, health, limits, load } = this.parts;
    const { addresses, more: moreAddresses } = route;
    const isDead = limits.addresses.limitOf(addresses[0] ?? '')?.isDead;
    // It was our choice to let the earlier connection go.
    budget.remainingMs += request.connectMs;
    request.connectMs = 0;
    const attempt = health.log.startHandshake(this.clock.now(), {
      host,
      address: addresses[0] ?? '',
      attempt: lost.length > 0 ? 'retry' : this.owner?.isRepeat ? 'repeat' : isDead ? 'known-dead' : 'first',
    });
    recorder?.enter('connect', budget.remainingMs);
    const end = await transport.connect({
      host,
      addresses,
      moreAddresses,
      limitMs: budget.remainingMs,
      recorder,
    });
    const now = this.clock.now();
    health.log.endHandshake(attempt, now, end);
    if (end.kind !== 'shortage') load.totals.connections++;
    if (end.kind === 'failure')
      return { kind: 'not-connected', failure: end.failure, attempt, addresses: end.addresses };
    if (end.kind === 'shortage') {
      this.connections.close();
      return { kind: 'later', ms: SHORTAGE_WAIT_MS };
    }
    const open = { connection: end.opened, connectedAt: now };
    this.connections.add(host, open);
    route.addresses = [end.address, ...route.addresses.filter((address) => address !== end.address)];
    budget.charge((request.connectMs = end.ms), now);
    return this.reasonToStop(request) ?? open;
  }

  private async write(
    request: Sending,
    { connection, connectedAt }: OpenConnection,
    endOriginTurn: EndTurn,
  ): Promise<TryEnd> {
    const { path, budget, maxBodyBytes, recorder } = request;
    const {
      health: { log },
      load,
    } = this.parts;
    const { idleSince: aliveAt, bytesReceived } = connection;
    const headers = request.headers();
    recorder?.enter('response', budget.remainingMs);
    this.hasSent = true;
    const attempt = log.startRequest(this.clock.now(), connection.address, connectedAt);
    const ending = connection.get(path, headers, { limitMs: budget.remainingMs, maxBodyBytes, recorder });
    endOriginTurn(true);
    load.requested(connection.address, attempt.startedAt);
    const end = await ending;
    load.totals.bytes += connection.bytesReceived - bytesReceived;
    const now = this.clock.now();
    if (end.kind === 'response') {
      log.endRequest(attempt, now, 'answered');
      budget.charge(end.ms, now);
      return { kind: 'response', response: end.response, attempt };
    }
    const { failure } = end;
    const isReset = failure.detail === 'reset' && !connection.wasCrossed();
    log.endRequest(attempt, now, failure.outcome === 'timeout' ? 'timeout' : isReset ? 'reset' : 'invalid');
    return { kind: 'no-response', failure, attempt, connection, aliveAt };
  }

  /** How long to wait for a close that is likely to be on its way. A request waits for one only. */
  private waitForClose(request: Sending, kept: OpenConnection | null): number {
    const ms = kept && !request.hasLetClosePass ? Math.ceil(kept.connection.unsafeForMs()) : 0;
    request.hasLetClosePass ||= ms > 0;
    return ms;
  }

  private reasonToStop(request: SiteRequest): TryEnd | null {
    if (this.isCalledOff) return { kind: 'interrupted' };
    return request.stillWanted() ? null : { kind: 'unwanted' };
  }
}
