import { performance } from 'node:perf_hooks';
import { TLSSocket, connect, type PeerCertificate, type SecureContext } from 'node:tls';
import { codeOf, messageOf } from '../../../shared/basics/errors';
import { objectIn, stringIn } from '../../../shared/basics/json';
import type { Failure } from '../../../shared/probes/trace';
import type { Cancel } from '../../base/clock';
import { familyOf } from '../address-guard';
import type { AwakeClock } from '../awake-clock';
import type { RequestRecorder } from '../trace-recorder';

export interface ConnectPlan {
  host: string;
  /** Already past the address guard, like those that `moreAddresses` gives. Nothing else is connected to. */
  addresses: readonly string[];
  /** Called once, if the addresses run out. */
  moreAddresses?: () => Promise<string[]>;
  limitMs: number;
  recorder?: RequestRecorder;
}

export interface ConnectOptions {
  port: number;
  secureContext: SecureContext;
  hasIpv6: boolean;
}

export interface ConnectTimings {
  connectMs: number;
  /** Whether the event loop slept while it waited to connect. If not, all of that time may have been our own. */
  hasSlept: boolean;
  /** The handshake's time for each of its round trips. */
  handshakeTripMs: number;
}

export interface ConnectFailure {
  kind: 'failure';
  failure: Failure;
  /** With `certificate` and `tls`, someone answered. */
  cause: 'certificate' | 'tls' | 'lost' | 'no-route';
  /** Those that failed in this way. */
  addresses: string[];
}

/** `ms` is the site's time. `shortage` says that this machine had no descriptor, port or buffer to spare. */
export type ConnectEnd<Opened> =
  | { kind: 'connected'; opened: Opened; address: string; ms: number; timings: ConnectTimings }
  | ConnectFailure
  | { kind: 'shortage' };

const NEXT_ADDRESS_MS = 300;
const SHORTAGES = new Set(['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM', 'EAGAIN', 'EADDRINUSE', 'EADDRNOTAVAIL']);
const NO_ROUTE = new Set(['ENETUNREACH', 'ENETDOWN', 'EADDRNOTAVAIL', 'EAFNOSUPPORT']);

/** macOS reports a missing IPv6 route as `EHOSTUNREACH`. In IPv4, that comes from a router near the site. */
export function lacksRoute(address: string, code: string): boolean {
  return NO_ROUTE.has(code) || (code === 'EHOSTUNREACH' && familyOf(address) === 6);
}

export function isTlsError(error: unknown): boolean {
  return codeOf(error).startsWith('ERR_SSL_') || codeOf(error) === 'EPROTO';
}

/**
 * Opens one verified TLS connection. The next address is tried when one fails or is slow, and a slow
 * one keeps its chance: Node's own `autoSelectFamily` would abandon it.
 */
export function connectTls(
  plan: ConnectPlan,
  { port, secureContext, hasIpv6 }: ConnectOptions,
  clock: AwakeClock,
): Promise<ConnectEnd<TLSSocket>> {
  const { host, recorder } = plan;
  return new Promise((resolve) => {
    const untried = [...plan.addresses];
    const attempts = new Map<TLSSocket, string>();
    const errors: { address: string; error: unknown }[] = [];
    let phase: 'connect' | 'tls' | 'done' = 'connect';
    let more: 'unasked' | 'awaited' | 'none' = plan.moreAddresses ? 'unasked' : 'none';
    let isShort = false;
    let phaseStartedAt = clock.now();
    let siteMs = 0;
    let cancelDeadline = clock.after(plan.limitMs, timeUp);
    let cancelStagger: Cancel | undefined;

    function timeUp(): void {
      // Silence in one family, which may be our own network's, does not outweigh an error in the other.
      const erred = new Set(routedErrors().map(({ address }) => familyOf(address)));
      const isOutweighed = (address: string): boolean => erred.size > 0 && !erred.has(familyOf(address));
      if (phase === 'connect' && (isShort || [...attempts.values()].every(isOutweighed))) return allFailed();
      const failure: Failure =
        phase === 'tls'
          ? { outcome: 'timeout', detail: 'tls', message: 'The TLS handshake did not finish in time.' }
          : { outcome: 'timeout', detail: 'connect', message: 'No connection was accepted in time.' };
      fail('lost', failure, [...attempts.values()]);
    }

    function routedErrors(): typeof errors {
      return errors.filter(({ address, error }) => !lacksRoute(address, codeOf(error)));
    }

    function allFailed(): void {
      if (isShort) return finish({ kind: 'shortage' });
      const routed = routedErrors();
      const telling = routed.length > 0 ? routed : errors;
      const refusal = telling.find(({ error }) => codeOf(error) === 'ECONNREFUSED');
      const failure = networkError(refusal ? 'refused' : 'unreachable', (refusal ?? telling[0])?.error);
      const addresses = telling.map(({ address }) => address);
      fail(routed.length > 0 ? 'lost' : 'no-route', failure, addresses);
    }

    function fail(cause: ConnectFailure['cause'], failure: Failure, addresses: string[]): void {
      finish({ kind: 'failure', failure, cause, addresses });
    }

    function keepOnly(kept: TLSSocket | null): void {
      cancelStagger?.();
      for (const socket of attempts.keys()) {
        if (socket === kept) continue;
        attempts.delete(socket);
        socket.destroy();
      }
    }

    function finish(end: ConnectEnd<TLSSocket>): void {
      phase = 'done';
      cancelDeadline();
      keepOnly(end.kind === 'connected' ? end.opened : null);
      resolve(end);
    }

    function attemptFailed(socket: TLSSocket, address: string, error: unknown): void {
      if (phase === 'done' || !attempts.delete(socket)) return;
      if (phase === 'tls')
        return fail(isTlsError(error) ? 'tls' : 'lost', networkError('tls', error), [address]);
      errors.push({ address, error });
      // A machine without IPv6 has no such address to connect from. That is no shortage, and will not pass.
      const lacksFamily = codeOf(error) === 'EADDRNOTAVAIL' && familyOf(address) === 6 && !hasIpv6;
      isShort ||= SHORTAGES.has(codeOf(error)) && !lacksFamily;
      tryNext();
    }

    function tryNext(): void {
      if (phase !== 'connect') return;
      cancelStagger?.();
      const address = untried.shift();
      if (address) {
        if (untried.length > 0 || more === 'unasked') cancelStagger = clock.after(NEXT_ADDRESS_MS, tryNext);
        attempt(address);
      } else if (more === 'unasked') {
        more = 'awaited';
        void plan.moreAddresses?.().then((addresses) => {
          more = 'none';
          untried.push(...addresses);
          tryNext();
        });
      } else if (more === 'none' && attempts.size === 0) allFailed();
    }

    function attempt(address: string): void {
      recorder?.note({ address });
      // The verdict on the certificate is enforced below, after a probe has had its look at the chain.
      const socket = connect({
        host: address,
        port,
        servername: host,
        secureContext,
        ALPNProtocols: ['http/1.1'],
        rejectUnauthorized: false,
      });
      // Otherwise the first request can wait a round trip for the handshake's last packet to be acknowledged.
      socket.setNoDelay();
      const startedAt = clock.real.now();
      const sleptBefore = performance.nodeTiming.idleTime;
      let connectedAt = startedAt;
      let hasSlept = false;
      if (!recorder) Object.assign(socket, { getPeerCertificate: describeLeafOnly });
      attempts.set(socket, address);
      socket.on('error', (error) => attemptFailed(socket, address, error));
      socket.once('connect', () => {
        phase = 'tls';
        connectedAt = clock.real.now();
        hasSlept = performance.nodeTiming.idleTime - sleptBefore > 1;
        keepOnly(socket);
        siteMs = clock.waitedSince(phaseStartedAt);
        phaseStartedAt = clock.now();
        cancelDeadline();
        cancelDeadline = clock.after(plan.limitMs - siteMs, timeUp);
        recorder?.note({ address });
        recorder?.enter('tls');
      });
      socket.once('secureConnect', () => {
        const ms = siteMs + clock.waitedSince(phaseStartedAt);
        const timings = {
          connectMs: connectedAt - startedAt,
          hasSlept,
          handshakeTripMs: (clock.real.now() - connectedAt) / (socket.getProtocol() === 'TLSv1.3' ? 1 : 2),
        };
        recorder?.secured(socket);
        if (socket.authorized) return finish({ kind: 'connected', opened: socket, address, ms, timings });
        const code = String(socket.authorizationError);
        const error = Object.assign(new Error(`The certificate was not accepted (${code}).`), { code });
        fail('certificate', networkError('tls', error), [address]);
      });
    }

    tryNext();
  });
}

/**
 * After OpenSSL has verified the chain, Node describes all of it in order to check the host name, which
 * needs only the first certificate. `getPeerX509Certificate` would be cheaper still, but leaks the rest.
 */
function describeLeafOnly(this: TLSSocket): PeerCertificate {
  return TLSSocket.prototype.getPeerCertificate.call(this, false);
}

function networkError(detail: 'tls' | 'refused' | 'unreachable', error: unknown): Failure {
  // OpenSSL's whole message has its thread, its source file and a line number.
  const message = stringIn(objectIn(error).reason) ?? messageOf(error);
  return { outcome: 'network-error', detail, message, code: codeOf(error) };
}
