import { NO_CONTROL_TEXT, describeTrust } from '../../shared/crawls/conditions';
import { HOLD_CURES } from '../../shared/crawls/crawls';
import { ok, problem, type Finding } from '../../shared/crawls/doctor';
import { formatMs } from '../../shared/basics/format';
import { STEP_TIME_MS } from '../../shared/census/method';
import type { NetworkSettings } from '../../shared/settings/settings';
import { canaryName } from '../net/canaries';
import { describeLostControl, findControl } from '../net/control';
import { refusedCertificate } from '../net/tls/connect';
import { askRound } from '../net/dns/dns-round';
import { Network } from '../net/network';
import { resolverFilters } from '../net/dns/resolver-habits';

const RESOLVER_PATIENCE_MS = 3_000;
const SLOW_RESOLVER_MS = 1_000;
const ANOTHER_RESOLVER = 'choose another resolver in Settings or with --dns-server.';

const blocked = (subject: string, cause: string, remedy: string): Finding =>
  problem(subject, `${cause} A crawl would wait for it.`, remedy);

/** What stands between this machine and the sites. Only the resolver and the operator's own site are contacted. */
export async function networkFindings(
  settings: NetworkSettings,
  controlHost: string | null,
): Promise<Finding[]> {
  const network = new Network(settings);
  try {
    const dns = await resolver(network);
    const canDial = controlHost !== null && dns.level !== 'problem';
    return [
      dns,
      ...(canDial ? [await control(network, controlHost)] : []),
      ok('Authorities', describeTrust(network.trust.record)),
      ok(
        'IPv6',
        network.interfaces.hasIpv6()
          ? 'This machine has a public IPv6 address'
          : 'This machine has no public IPv6 address. Sites that need one are reported apart, and not blamed',
      ),
    ];
  } finally {
    network.close();
  }
}

async function resolver(network: Network): Promise<Finding> {
  const subject = 'Resolver';
  const { dns, awake } = network;
  const [end, filters] = await Promise.all([
    askRound(dns, awake, { name: canaryName(), family: 4, limitMs: RESOLVER_PATIENCE_MS }),
    resolverFilters(network),
  ]);
  const server = dns.servers.join(', ');
  if (end.kind === 'unanswered') {
    const silence = end.code ? `${server} does not answer (${end.code.slice(1)}).` : dns.describeSilence();
    return blocked(subject, silence, `Check the network connection, or ${ANOTHER_RESOLVER}`);
  }
  const warn = (message: string, remedy: string): Finding => ({
    subject,
    level: 'warning',
    message: `${server} ${message}`,
    remedy,
  });
  if (filters)
    return warn(
      'withholds a name that block lists hold, so it seems to filter. Sites that it hides would go unseen, or look dead.',
      `Turn the filter off, or ${ANOTHER_RESOLVER}`,
    );
  if (end.answer.kind === 'addresses')
    return warn(
      'gives an address for a name that does not exist. A crawl has to dial it to tell a dead name from a site.',
      `Sign in to the network if it has a login page, or ${ANOTHER_RESOLVER}`,
    );
  if (end.lost > 0 || end.ms > SLOW_RESOLVER_MS)
    return warn(
      'is slow or loses queries.',
      `A crawl will slow down to suit it. For speed, ${ANOTHER_RESOLVER}`,
    );
  return ok(subject, `${server} answered in ${formatMs(end.ms)}`);
}

async function control(network: Network, host: string): Promise<Finding> {
  const subject = 'HTTPS';
  const target = await findControl(network, host);
  const end = target.kind === 'addresses' ? await network.dial(host, target.addresses, STEP_TIME_MS) : target;
  if (end.kind === 'connected') {
    end.socket.destroy();
    return ok(subject, `A handshake with ${host}, your own site, took ${formatMs(end.ms)}`);
  }
  if (end.kind === 'failure') {
    const hold = refusedCertificate(end.failure) ? 'tls-intercepted' : 'https-blocked';
    return blocked(subject, describeLostControl(host, end.failure), HOLD_CURES[hold]);
  }
  const why = end.kind === 'absent' ? NO_CONTROL_TEXT[end.absence] : 'the network failed during the check';
  return {
    subject,
    level: 'warning',
    message: `Not tested, since ${why}. Without a control, a crawl cannot always tell a blocked or crowded network from failing sites.`,
    remedy: `Serve HTTPS at a public address of ${host}.`,
  };
}
