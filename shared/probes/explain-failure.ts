import { lowerFirst } from '../basics/format';
import { describeDetail, type Classification, type NetworkFault, type Phase } from '../census/outcomes';
import { listed, type Explanation } from './explanation';
import type { RequestTrace } from './trace';

type Fault = [fault: string, fix: string];

export const WAIVE_CLIENT_CERTIFICATE =
  'Let clients without a certificate fetch robots.txt and /.well-known/.';
const RENEW = 'Renew the certificate.';
const EXPIRED: Fault = ['has expired', RENEW];
const WRONG_NAME: Fault = [
  'is for another name',
  'Use a certificate that names both the bare domain and its www. form.',
];

const CERTIFICATE_FAULTS: [code: RegExp, Fault][] = [
  [
    /^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|^SELF_SIGNED_CERT_IN_CHAIN/,
    [
      'has a chain that does not lead to a trusted authority',
      'Serve the full chain: the certificate followed by its intermediates, from a public authority. Browsers fetch missing links, but most other clients do not.',
    ],
  ],
  [/^DEPTH_ZERO_SELF_SIGNED/, ['is self-signed', 'Use a certificate from a public authority.']],
  [/^CERT_HAS_EXPIRED/, EXPIRED],
  [/^CERT_NOT_YET_VALID/, ['is not valid yet', RENEW]],
  [/ALTNAME_INVALID/, WRONG_NAME],
];

const HANDSHAKE_FAULTS: [code: RegExp, Fault][] = [
  [
    /NO_APPLICATION_PROTOCOL/,
    ['refuses HTTP/1.1, as one does that speaks only HTTP/2', 'Offer HTTP/1.1 beside HTTP/2.'],
  ],
  [
    /PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL/,
    ['offers only a TLS version before 1.2', 'Offer TLS 1.2 or later.'],
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    ['answers on port 443 without TLS', 'Turn on TLS for port 443.'],
  ],
  [/CERTIFICATE_REQUIRED/, ['demands a client certificate', WAIVE_CLIENT_CERTIFICATE]],
  [
    /UNRECOGNIZED_NAME/,
    ['does not know this name', 'Add the name to the server, with a certificate for it.'],
  ],
  [
    /DH_KEY_TOO_SMALL/,
    ['uses a Diffie-Hellman key that is too small', 'Offer ECDHE, or a Diffie-Hellman group of 2048 bits.'],
  ],
];

/** The handshake does not say which of these it was. */
const ANY_HANDSHAKE_FAULT =
  'Have a certificate from a public authority for this name, offer TLS 1.2 or later with a current cipher such as ECDHE with AES-GCM, and demand no client certificate.';

const TIMEOUT_FIXES: Record<Phase, string> = {
  dns: 'Make every name server of the domain answer.',
  connect: 'Let connections to port 443 through the firewall, on every address of the host.',
  tls: 'Have the load balancer or the bot protection that ends TLS finish the handshake.',
  response: 'Serve robots.txt and the card as static files, ahead of the application.',
  body: 'Send the whole body at once, with its true Content-Length.',
};

function fixForConnection(fault: NetworkFault, host: string): string {
  if (fault === 'dns' || fault === 'private-address') return `Give ${host} itself a public A or AAAA record.`;
  if (fault === 'tls') return ANY_HANDSHAKE_FAULT;
  if (fault === 'reset')
    return 'Exempt robots.txt and /.well-known/ from whatever drops the connections of bots, and send each body to its end.';
  if (fault === 'protocol') return 'Answer with well-formed HTTP/1.1, also if the server prefers HTTP/2.';
  return fault === '530'
    ? "Fix the CDN's route to the origin server."
    : `Serve HTTPS on port 443 of ${host}.`;
}

/** Verification stops at its first fault, so the certificate itself is read for the others. */
function certificateFaults({ tls }: RequestTrace, code: string, host: string, at: string): Fault[] {
  const [leaf] = tls?.chain ?? [];
  const first = CERTIFICATE_FAULTS.find(([pattern]) => pattern.test(code))?.[1];
  if (!first || !leaf) return first ? [first] : [];
  const isNamed = leaf.names.some((name) => [host, host.replace(/^[^.]+/, '*')].includes(name.toLowerCase()));
  const isExpired = Date.parse(leaf.validTo) < Date.parse(at);
  return [...new Set([first, ...(isExpired ? [EXPIRED] : []), ...(isNamed ? [] : [WRONG_NAME])])];
}

/** For a step that timed out, or whose connection failed. The host may be the www. form, after a redirect. */
export function explainFailure(
  result: Classification,
  request: RequestTrace | undefined,
  at: string,
): Explanation {
  const url = request && new URL(request.url);
  const host = url?.host ?? 'the domain';
  const code = (request?.failure?.outcome === 'network-error' && request.failure.code) || '';
  const ofCertificate = request ? certificateFaults(request, code, host, at) : [];
  if (ofCertificate.length > 0)
    return {
      cause: `the certificate of ${host} ${listed(ofCertificate.map(([fault]) => fault))}`,
      fixes: ofCertificate.map(([, fix]) => fix),
    };
  const [fault, fix] = HANDSHAKE_FAULTS.find(([pattern]) => pattern.test(code))?.[1] ?? [];
  if (fault && fix) return { cause: `the server of ${host} ${fault}`, fixes: [fix] };
  if (result.detail === 'dns' && code)
    return {
      cause: `the resolver could not look up ${host} (${code})`,
      fixes: [
        "Make the domain's name servers answer for it, and fix its DNSSEC signatures or its DS record if it has them.",
      ],
    };
  if (request?.body?.wrapped?.wrappings.includes('undecodable') && !request.failure)
    return {
      cause: 'robots.txt is not in the coding that its Content-Encoding header names',
      fixes: ['Serve robots.txt uncompressed, with no Content-Encoding header.'],
    };
  return {
    cause: `at ${host}${url?.pathname ?? ''}, ${lowerFirst(describeDetail(result))}`,
    fixes: [
      result.outcome === 'timeout'
        ? `${TIMEOUT_FIXES[result.detail as Phase]} Each step has 5 seconds for DNS, connecting, redirects and the body.`
        : fixForConnection(result.detail as NetworkFault, host),
    ],
  };
}
