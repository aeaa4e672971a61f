import { execFile } from 'node:child_process';
import { statfs } from 'node:fs/promises';
import { promisify } from 'node:util';
import { messageOf } from '../../shared/basics/errors';
import { formatBytes, formatCount, formatMs, lowerFirst, plural } from '../../shared/basics/format';
import { MAX_CLAIMED, STEP_TIME_MS } from '../../shared/census/method';
import { NO_CHECK_TEXT, describeTrust } from '../../shared/crawls/conditions';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { ok, problem, warning, type Finding } from '../../shared/crawls/doctor';
import { HOLD_FIXES } from '../../shared/crawls/holds';
import type { Colleague } from '../../shared/desk/team';
import { policyHostOf, userAgentOf } from '../../shared/settings/settings';
import { describeLostCheck, findPolicySite } from '../health/checks';
import { HOW_TO_SET_IDENTITY, type Identities } from '../identity/identities';
import { storedListPath, storedListState } from '../lists/stored-list';
import { filterHabit, randomName } from '../net/dns/resolver-habits';
import { checkNetworkSettings } from '../net/network-settings';
import type { SocketTransport, Transport } from '../net/transport';
import type { DataFolder } from '../store/data-folder';
import type { OwnSite } from './own-site';
import { inReader } from './reader';
import type { Settings } from './settings';

/** Two connections for each domain under way, and room for DNS and files. */
const FILES_WANTED = 2 * MAX_CLAIMED + 600;
const SPACE_WANTED = 500 * 1024 ** 2;
const SPACE_NEEDED = 20 * 1024 ** 2;

/** Whether this computer is ready for a crawl. Only the operator's own site is contacted, and only if connectivity checks are on. */
export async function runDoctor(
  folder: DataFolder,
  settings: Settings,
  site: OwnSite,
  crawls: CrawlSummary[],
  colleagues: Colleague[],
  checksConnectivity = true,
): Promise<Finding[]> {
  checkNetworkSettings(settings.network());
  const operator = checksConnectivity ? settings.identities.get() : null;
  const own = identity(settings.identities);
  const others = await Promise.all([
    networkFindings(settings.openTransport(), operator && policyHostOf(operator)),
    operator && own.level === 'ok' ? keyDirectory(site) : [],
    fileLimit(),
    diskSpace(folder.root),
    store(folder.database),
    domainLists(folder.lists, crawls),
  ]);
  return [own, ...others.flat(), ...colleagues.filter(({ isRetired }) => !isRetired).map(lastSyncFile)];
}

/** It is a warning at any age, since only warnings are shown before a crawl, and a newer opt-out may exist. */
function lastSyncFile({ name, exportedAt }: Colleague): Finding {
  const hours = Math.max(0, Date.now() - Date.parse(exportedAt)) / 3_600_000;
  const age =
    hours < 1
      ? 'under an hour'
      : hours < 48
        ? plural(Math.floor(hours), 'hour')
        : plural(Math.floor(hours / 24), 'day');
  const message = `The last team sync file of ${name} is ${age} old. Opt-outs that were added there since then are not known here.`;
  return warning('Team', message, 'Import a new one before a crawl.');
}

function identity(identities: Identities): Finding {
  const subject = 'Identity';
  const found = identities.get();
  if (!found) return problem(subject, 'None is set, so no crawl can start.', HOW_TO_SET_IDENTITY);
  try {
    return ok(
      subject,
      `${userAgentOf(found)}, signed with key ${identities.keys.census.current().id.slice(0, 8)}…`,
    );
  } catch (error) {
    return problem(subject, messageOf(error), 'Put the key back, or make a new one.');
  }
}

/** A crawl can run without one, but no site could then tell it from an impostor. */
async function keyDirectory(site: OwnSite): Promise<Finding[]> {
  const found = await site.checkKeyDirectory();
  return found.map((finding) => (finding.level === 'problem' ? { ...finding, level: 'warning' } : finding));
}

async function fileLimit(): Promise<Finding> {
  const subject = 'File limit';
  if (process.platform === 'win32')
    return ok(subject, 'Windows sets no limit on sockets that a crawl would reach');
  // Node has no call for this, and a child process inherits the limit.
  const limit = await promisify(execFile)('/bin/sh', ['-c', 'ulimit -n']).then(
    ({ stdout }) => parseInt(stdout) || Infinity,
    () => 0,
  );
  if (limit >= FILES_WANTED)
    return ok(subject, `${limit === Infinity ? 'Unlimited' : formatCount(limit)} open files`);
  const message = `${limit ? `Only ${formatCount(limit)} files can be open` : 'The limit could not be read'}, so a crawl may have to slow down.`;
  return warning(subject, message, `Run "ulimit -n ${FILES_WANTED}" in the shell that starts Canvass.`);
}

async function diskSpace(folder: string): Promise<Finding> {
  const subject = 'Disk space';
  const { bavail, bsize } = await statfs(folder);
  const free = bavail * bsize;
  if (free >= SPACE_WANTED) return ok(subject, `${formatBytes(free)} free`);
  const remedy = `Free at least ${formatBytes(SPACE_WANTED)}, or use a data folder on another disk.`;
  const report = free < SPACE_NEEDED ? problem : warning;
  return report(subject, `Only ${formatBytes(free)} is free for ${folder}.`, remedy);
}

async function store(file: string): Promise<Finding> {
  const subject = 'Database';
  const health = await inReader((reader) => reader.healthOf(file)).catch(messageOf);
  if (health === 'ok') return ok(subject, 'It is intact and writable');
  if (health === 'database-locked')
    return problem(subject, 'Another program has it locked.', `Close whatever has ${file} open.`);
  return problem(
    subject,
    `It failed its check: ${health}`,
    'Check the disk and the permissions of the file, then restore a backup or use another data folder.',
  );
}

async function domainLists(folder: string, all: CrawlSummary[]): Promise<Finding[]> {
  const subject = 'Domain lists';
  const hashes = new Set(all.flatMap(({ list }) => [list.selectedSha256, list.populationSha256]));
  const faults: Finding[] = [];
  for (const sha256 of hashes) {
    const state = await storedListState(folder, sha256);
    if (state === 'whole') continue;
    const stuck = all.find((crawl) => crawl.state !== 'finished' && crawl.list.selectedSha256 === sha256);
    faults.push({
      subject,
      level: stuck || state === 'changed' ? 'problem' : 'warning',
      message: `${storedListPath(folder, sha256)} ${state === 'changed' ? 'does not match its hash' : 'cannot be read'}${stuck ? `, so crawl ${stuck.id} cannot resume` : ''}.`,
      remedy:
        'Restore a backup that has it, or read the same list again, with the same options, as if for a new crawl.',
    });
  }
  return faults.length > 0 || hashes.size === 0
    ? faults
    : [ok(subject, `${plural(hashes.size, 'list')}, unchanged`)];
}

const RESOLVER_PATIENCE_MS = 3_000;
const SLOW_RESOLVER_MS = 1_000;
const ANOTHER_RESOLVER =
  'choose another resolver in the network settings (--dns-server on the command line).';

/** What stands between this machine and the sites. Only the resolver and the operator's own site are contacted. It closes the transport. */
async function networkFindings(transport: SocketTransport, policyHost: string | null): Promise<Finding[]> {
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
  const warn = (message: string, remedy: string): Finding => warning(subject, `${server} ${message}`, remedy);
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
  const startedAt = performance.now();
  const end = Array.isArray(addresses)
    ? await transport.connect({ host, addresses, limitMs: STEP_TIME_MS })
    : null;
  if (end?.kind === 'connected') {
    end.opened.hangUp();
    return ok(
      subject,
      `A test connection to ${host}, your policy site, took ${formatMs(performance.now() - startedAt)}`,
    );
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
  const message = `Not tested, since ${why}. A crawl will rely only on other sites to detect a local network problem.`;
  return warning(subject, message, `Serve HTTPS at a public address of ${host}.`);
}
