import { NO_CHECK_TEXT, describeTrust } from '../../shared/crawls/conditions';
import { HOLD_FIXES } from '../../shared/crawls/holds';
import { ok, problem, type Finding } from '../../shared/crawls/doctor';
import { formatMs, lowerFirst } from '../../shared/basics/format';
import { STEP_TIME_MS } from '../../shared/census/method';
import { describeLostCheck, findPolicySite } from '../health/checks';
import { filterHabit, randomName } from '../net/dns/resolver-habits';
import type { Transport, SocketTransport } from '../net/transport';

const RESOLVER_PATIENCE_MS = 3_000;
const SLOW_RESOLVER_MS = 1_000;
const ANOTHER_RESOLVER = 'choose another resolver in Settings or with --dns-server.';

/** What stands between this machine and the sites. Only the resolver and the operator's own site are contacted. It closes the transport. */
export async function networkFindings(
  transport: SocketTransport,
  policyHost: string | null,
): Promise<Finding[]> {
  try {
    const dns = await resolver(transport);
    const canConnect = policyHost !== null && dns.level !== 'problem';
    return [
      dns,
      ...(canConnect ? [await policySite(transport, policyHost)] : []),
      ok('Certificates', `Trusted certificate authorities: ${lowerFirst(describeTrust(transport.trust))}`),
      ok(
        'IPv6',
        transport.interfaces.hasIpv6()
          ? 'This computer has a public IPv6 address'
          : 'This computer has no public IPv6 address. Sites that have only IPv6 addresses are reported as unprocessed (not checked)',
      ),
    ];
  } finally {
    transport.close();
  }
}

async function resolver(transport: Transport): Promise<Finding> {
  const subject = 'Resolver';
  const { resolvers: dns } = transport;
  const [end, { filters }] = await Promise.all([
    transport.ask({ name: randomName(), family: 4, limitMs: RESOLVER_PATIENCE_MS }),
    filterHabit(transport),
  ]);
  const server = dns.servers.join(', ');
  if (end.kind === 'unanswered') {
    const silence = end.code ? `${server} does not answer (${end.code.slice(1)}).` : dns.describeSilence();
    return problem(
      subject,
      `${silence} A crawl would wait for it.`,
      `Check the network connection, or ${ANOTHER_RESOLVER}`,
    );
  }
  const warn = (message: string, remedy: string): Finding => ({
    subject,
    level: 'warning',
    message: `${server} ${message}`,
    remedy,
  });
  if (filters)
    return warn(
      'does not resolve a well-known advertising domain, so it seems to filter. Sites that it blocks would be unprocessed, or counted as having no address.',
      `Turn the filter off, or ${ANOTHER_RESOLVER}`,
    );
  if (end.answer.kind === 'addresses' && !end.answer.addresses.some(transport.permits))
    return warn(
      'gives a non-public address for a name that does not exist. If it does so for every name, a crawl waits.',
      HOLD_FIXES['non-public-addresses'],
    );
  if (end.answer.kind === 'addresses')
    return warn(
      'gives an address for a name that does not exist. This slows a crawl, which must connect to that address to find out whether a site exists.',
      `Sign in to the network if it has a login page, or ${ANOTHER_RESOLVER}`,
    );
  if (end.lost > 0 || end.ms > SLOW_RESOLVER_MS)
    return warn(
      'is slow or loses queries.',
      `A crawl will slow down to suit it. For speed, ${ANOTHER_RESOLVER}`,
    );
  return ok(subject, `${server} answered in ${formatMs(end.ms)}`);
}

async function policySite(transport: Transport, host: string): Promise<Finding> {
  const subject = 'HTTPS';
  const addresses = await findPolicySite(transport, host);
  const end = Array.isArray(addresses)
    ? await transport.connect({ host, addresses, limitMs: STEP_TIME_MS })
    : null;
  if (end?.kind === 'connected') {
    end.opened.hangUp();
    return ok(subject, `A test connection to ${host}, your policy site, took ${formatMs(end.ms)}`);
  }
  if (end?.kind === 'failure') {
    const cause = `${describeLostCheck(host, end.failure)} If other sites fail too, a crawl waits.`;
    return problem(
      subject,
      cause,
      HOLD_FIXES[end.cause === 'certificate' ? 'tls-intercepted' : 'https-blocked'],
    );
  }
  const why = Array.isArray(addresses) ? 'this computer had no free socket' : NO_CHECK_TEXT[addresses];
  return {
    subject,
    level: 'warning',
    message: `Not tested, since ${why}. A crawl will rely only on other sites to detect a local network problem.`,
    remedy: `Serve HTTPS at a public address of ${host}.`,
  };
}
