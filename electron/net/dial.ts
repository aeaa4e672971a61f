import { isIPv6 } from 'node:net';
import { connect, type PeerCertificate, type SecureContext, type TLSSocket } from 'node:tls';
import { codeOf, messageOf } from '../../shared/errors';
import type { Failure } from '../../shared/trace';
import type { AwakeClock } from './awake-clock';
import type { RequestRecorder } from './trace-recorder';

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
  | { kind: 'connected'; socket: TLSSocket }
  | { kind: 'failure'; failure: Failure }
  /** This machine had no descriptor, port or buffer to spare. */
  | { kind: 'shortage' };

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
    const cancelDeadline = clock.after(plan.limitMs, () => {
      if (phase === 'connect' && short) return finish({ kind: 'shortage' });
      const detail = phase === 'tls' ? 'tls' : 'connect';
      const message =
        detail === 'tls'
          ? 'The TLS handshake did not finish in time.'
          : 'No connection was accepted in time.';
      finish({ kind: 'failure', failure: { outcome: 'timeout', detail, message } });
    });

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
      if (!recorder) Object.assign(socket, { getPeerCertificate: describeNamesOnly });
      attempts.add(socket);
      socket.on('error', (error) => attemptFailed(socket, address, error));
      socket.once('connect', () => {
        phase = 'tls';
        keepOnly(socket);
        recorder?.dialled(address);
        recorder?.enter('tls');
      });
      socket.once('secureConnect', () => {
        recorder?.secured(socket);
        if (socket.authorized) return finish({ kind: 'connected', socket });
        const code = String(socket.authorizationError);
        finish(
          networkFailure(
            'tls',
            Object.assign(new Error(`The certificate was not accepted (${code}).`), { code }),
          ),
        );
      });
    }

    tryNext();
  });
}

/**
 * After OpenSSL has verified the chain, Node describes all of it in order to check the host name, which
 * needs only the first certificate's names. The rest is a tenth of a crawl's CPU.
 */
function describeNamesOnly(this: TLSSocket): Partial<PeerCertificate> {
  const leaf = this.getPeerX509Certificate();
  const names = leaf?.subjectAltName;
  // Without a DNS name, the check falls back on the subject.
  return names?.startsWith('DNS:') ? { subjectaltname: names } : (leaf?.toLegacyObject() ?? {});
}

function networkFailure(detail: 'tls' | 'refused' | 'unreachable', error: unknown): DialEnd {
  return {
    kind: 'failure',
    failure: { outcome: 'network-error', detail, message: messageOf(error), code: codeOf(error) },
  };
}
