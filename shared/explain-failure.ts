import type { Explanation } from './explain-step';
import { lowerFirst } from './format';
import { describeDetail, type Classification, type NetworkFault, type Phase } from './outcomes';
import type { RequestTrace } from './trace';

type CertificateFault = [fault: string, advice: string];

const BROKEN_CHAIN: CertificateFault = [
  'has a chain that does not lead to a trusted authority',
  'Serve the full chain: the certificate followed by its intermediates, from a public authority. Browsers fetch missing links, but most other clients do not.',
];

const CERTIFICATE_FAULTS: Record<string, CertificateFault> = {
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: BROKEN_CHAIN,
  UNABLE_TO_GET_ISSUER_CERT: BROKEN_CHAIN,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: BROKEN_CHAIN,
  SELF_SIGNED_CERT_IN_CHAIN: BROKEN_CHAIN,
  DEPTH_ZERO_SELF_SIGNED_CERT: ['is self-signed', 'Use a certificate from a public authority.'],
  CERT_HAS_EXPIRED: ['has expired', 'Renew the certificate.'],
  ERR_TLS_CERT_ALTNAME_INVALID: [
    'is for another name',
    'Use a certificate that names both the bare domain and its www. form.',
  ],
};

const FIVE_SECONDS = 'Each step has 5 seconds for DNS, connecting, redirects and the body.';

const TIMEOUT_ADVICE: Record<Phase, string> = {
  dns: 'Check that every name server of the domain answers.',
  connect: 'Let connections to port 443 through the firewall, on every address of the host.',
  tls: 'Check the load balancer or the bot protection that ends TLS.',
  response: 'Serve robots.txt and the card as static files, ahead of the application.',
  body: 'Send the whole body at once.',
};

function adviceOnConnection(fault: NetworkFault, host: string): string {
  if (fault === 'dns' || fault === 'private-address') return `Give ${host} itself a public A or AAAA record.`;
  if (fault === 'tls')
    return `Offer TLS 1.2 or later for ${host}, with a certificate from a public authority.`;
  if (fault === 'reset')
    return 'Exempt robots.txt and /.well-known/ from whatever drops the connections of bots.';
  if (fault === 'protocol') return 'Answer with well-formed HTTP/1.1.';
  return fault === '530'
    ? "Mend the CDN's route to the origin server."
    : `Serve HTTPS on port 443 of ${host}.`;
}

/** For a step that timed out, or whose connection failed. The host may be the www. form, after a redirect. */
export function explainFailure(result: Classification, request?: RequestTrace): Explanation {
  const url = request && new URL(request.url);
  const host = url?.host ?? 'the domain';
  const code = request?.failure?.outcome === 'network-error' ? request.failure.code : undefined;
  const [fault, remedy] = CERTIFICATE_FAULTS[code ?? ''] ?? [];
  if (fault && remedy) return { cause: `the certificate of ${host} ${fault}`, advice: remedy };
  return {
    cause: `at ${host}${url?.pathname ?? ''}, ${lowerFirst(describeDetail(result))}`,
    advice:
      result.outcome === 'timeout'
        ? `${TIMEOUT_ADVICE[result.detail as Phase]} ${FIVE_SECONDS}`
        : adviceOnConnection(result.detail as NetworkFault, host),
  };
}
