import { X509Certificate, constants, createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import tls, {
  DEFAULT_CIPHERS,
  createSecureContext,
  type SecureContext,
  type SecureContextOptions,
} from 'node:tls';
import type { ExtraAuthorities, TrustRecord } from '../../../shared/crawls/conditions';
import { badInput, describeFileFault } from '../../../shared/basics/errors';
import { textOf } from '../../../shared/basics/text';

export interface Trust {
  secureContext: SecureContext;
  record: TrustRecord;
}

/** What can be made alike in all runtimes. They still differ in their authorities, and in rare certificates. */
const HANDSHAKE: SecureContextOptions = {
  ecdhCurve: 'X25519:P-256:P-384:P-521',
  // Browsers accept a server without secure renegotiation.
  secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  // Node 24 would refuse the 1,024-bit keys that Node 20 and Electron accept. Electron's BoringSSL has no levels.
  ...(!process.versions.electron && { ciphers: `${DEFAULT_CIPHERS}:@SECLEVEL=1` }),
};

/** The last one made. Each probe opens a network, and a bundle takes long to read. */
let latest: { key: string; secureContext: SecureContext } | null = null;

/** The runtime's authorities, those of NODE_EXTRA_CA_CERTS, and those of `caFile`. */
export function loadTrust(caFile: string | null): Trust {
  const sources: [ExtraAuthorities['source'], string | null][] = [
    ['NODE_EXTRA_CA_CERTS', fromEnvironment()],
    ['--ca', caFile && readAuthority(caFile)],
  ];
  const bundles = sources.flatMap(([source, pem]) => (pem ? [{ source, pem }] : []));
  const extra = bundles.map(({ source, pem }) => ({
    source,
    certificates: pem.split('-----END').length - 1,
    sha256: createHash('sha256').update(pem).digest('hex'),
  }));
  const system = systemAuthorities();
  const key = JSON.stringify([extra, system.length]);
  if (latest?.key !== key) {
    const secureContext = createSecureContext(HANDSHAKE);
    // The `ca` option would replace what the runtime trusts. This adds to it, but on Node 20 forgets the variable.
    const native = secureContext.context as { addCACert: (pem: string) => void };
    for (const { pem } of bundles) native.addCACert(pem);
    for (const pem of system) native.addCACert(pem);
    latest = { key, secureContext };
  }
  return {
    secureContext: latest.secureContext,
    record: { usesSystemStore: system.length > 0 || isToldByFlag(), extra },
  };
}

/** OpenSSL skips what it cannot read, and every site would then be filed as a TLS failure. */
export function readAuthority(file: string): string {
  try {
    const pem = textOf(readFileSync(file));
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw badInput(
      `Cannot read a PEM certificate from ${file}. ${describeFileFault(error, file) ?? 'It holds none.'}`,
    );
  }
}

function fromEnvironment(): string | null {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return file ? readAuthority(file) : null;
  } catch {
    // Node has warned of it at start-up, and continues without it too.
    return null;
  }
}

/** The installed app takes no flag of Node's, so Canvass reads the variable and the store itself. Node 20 cannot. */
function systemAuthorities(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  return process.env.NODE_USE_SYSTEM_CA === '1' ? (getCACertificates?.('system') ?? []) : [];
}

function isToldByFlag(): boolean {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  return !process.versions.electron && /--use-(system|openssl)-ca\b/.test(flags);
}
