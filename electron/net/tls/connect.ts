import { isIPv6 } from 'node:net';
import { performance } from 'node:perf_hooks';
import { TLSSocket, connect, type PeerCertificate, type SecureContext } from 'node:tls';
import { codeOf, messageOf } from '../../../shared/basics/errors';
import { objectIn, stringIn } from '../../../shared/basics/json';
import type { Failure } from '../../../shared/probes/trace';
import type { DialTimings } from '../http/address-history';
import type { AwakeClock } from '../awake-clock';
import type { RequestRecorder } from '../trace-recorder';

export interface DialPlan {
  host: string;
  /** Already past the address guard. Nothing else is dialled. */
  addresses: readonly string[];
  port: number;
  secureContext: SecureContext;
  limitMs: number;
  hasIpv6: boolean;
  recorder?: RequestRecorder;
}

export type DialEnd =
  /** `ms` is the site's time. */
  | { kind: 'connected'; socket: TLSSocket; address: string; ms: number; timings: DialTimings }
  | { kind: 'failure'; failure: Failure }
  /** This machine had no descriptor, port or buffer to spare. */
  | { kind: 'shortage' };

const CERTIFICATE_REFUSED = 'The certificate was not accepted';
const NEXT_ADDRESS_MS = 300;
const SHORTAGES = new Set(['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM', 'EAGAIN', 'EADDRINUSE', 'EADDRNOTAVAIL']);

/**
 * Opens one verified TLS connection. The next address is tried when one fails or is slow, and a slow
 * one keeps its chance: Node's own `autoSelectFamily` would abandon it.
 */
export function dial(plan: DialPlan, clock: AwakeClock): Promise<DialEnd> {
  const { host, addresses, port, secureContext, recorder } = plan;
  return new Promise((resolve) => {
    const attempts = new Set<TLSSocket>();
    const errors: unknown[] = [];
    let phase: 'connect' | 'tls' | 'done' = 'connect';
    let tried = 0;
    let short = false;
    let stagger: NodeJS.Timeout | undefined;
    let phaseStartedAt = clock.now();
    let siteMs = 0;
    let cancelDeadline = clock.after(plan.limitMs, timeUp);

    function timeUp(): void {
      if (phase === 'connect' && short) return finish({ kind: 'shortage' });
      const detail = phase === 'tls' ? 'tls' : 'connect';
      const message =
        detail === 'tls'
          ? 'The TLS handshake did not finish in time.'
          : 'No connection was accepted in time.';
      finish({ kind: 'failure', failure: { outcome: 'timeout', detail, message } });
    }

    function keepOnly(kept: TLSSocket | null): void {
      clearTimeout(stagger);
      for (const socket of attempts) {
        if (socket === kept) continue;
        attempts.delete(socket);
        socket.destroy();
      }
    }

    function finish(end: DialEnd): void {
      phase = 'done';
      cancelDeadline();
      keepOnly(end.kind === 'connected' ? end.socket : null);
      resolve(end);
    }

    function attemptFailed(socket: TLSSocket, address: string, error: unknown): void {
      if (phase === 'done' || !attempts.delete(socket)) return;
      if (phase === 'tls') return finish(networkFailure('tls', error));
      errors.push(error);
      // A machine without IPv6 has no such address to dial from. That is no shortage, and will not pass.
      const lacksFamily = codeOf(error) === 'EADDRNOTAVAIL' && isIPv6(address) && !plan.hasIpv6;
      short ||= SHORTAGES.has(codeOf(error)) && !lacksFamily;
      if (tried < addresses.length) return tryNext();
      if (attempts.size > 0) return;
      const refusal = errors.find((each) => codeOf(each) === 'ECONNREFUSED');
      finish(
        short ? { kind: 'shortage' } : networkFailure(refusal ? 'refused' : 'unreachable', refusal ?? error),
      );
    }

    function tryNext(): void {
      const address = addresses[tried++] ?? '';
      clearTimeout(stagger);
      if (tried < addresses.length) stagger = setTimeout(tryNext, NEXT_ADDRESS_MS);
      recorder?.dialled(address);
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
      const dialledAt = performance.now();
      const sleptBefore = performance.nodeTiming.idleTime;
      let connectedAt = dialledAt;
      let hasSlept = false;
      if (!recorder) Object.assign(socket, { getPeerCertificate: describeLeafOnly });
      attempts.add(socket);
      socket.on('error', (error) => attemptFailed(socket, address, error));
      socket.once('connect', () => {
        phase = 'tls';
        connectedAt = performance.now();
        hasSlept = performance.nodeTiming.idleTime - sleptBefore > 1;
        keepOnly(socket);
        siteMs = clock.waitedSince(phaseStartedAt);
        phaseStartedAt = clock.now();
        cancelDeadline();
        cancelDeadline = clock.after(plan.limitMs - siteMs, timeUp);
        recorder?.dialled(address);
        recorder?.enter('tls');
      });
      socket.once('secureConnect', () => {
        const ms = siteMs + clock.waitedSince(phaseStartedAt);
        const timings = {
          connectMs: connectedAt - dialledAt,
          hasSlept,
          handshakeTripMs: (performance.now() - connectedAt) / (socket.getProtocol() === 'TLSv1.3' ? 1 : 2),
        };
        recorder?.secured(socket);
        if (socket.authorized) return finish({ kind: 'connected', socket, address, ms, timings });
        const code = String(socket.authorizationError);
        finish(
          networkFailure('tls', Object.assign(new Error(`${CERTIFICATE_REFUSED} (${code}).`), { code })),
        );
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

/** Whether someone answered, with a certificate that does not vouch for the host. */
export function refusedCertificate({ message }: Failure): boolean {
  return message.startsWith(CERTIFICATE_REFUSED);
}

function networkFailure(detail: 'tls' | 'refused' | 'unreachable', error: unknown): DialEnd {
  // OpenSSL's whole message has its thread, its source file and a line number.
  const message = stringIn(objectIn(error).reason) ?? messageOf(error);
  return {
    kind: 'failure',
    failure: { outcome: 'network-error', detail, message, code: codeOf(error) },
  };
}
