import { execFile } from 'node:child_process';
import { statfs } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ok, type Finding } from '../../shared/doctor';
import { messageOf } from '../../shared/errors';
import { formatBytes, formatCount, formatMs } from '../../shared/format';
import { MAX_CLAIMED } from '../../shared/method';
import { userAgentOf, type NetworkSettings } from '../../shared/settings';
import { HOW_TO_SET_IDENTITY } from '../identity/identities';
import { AwakeClock } from '../net/awake-clock';
import { DnsClient } from '../net/dns-client';
import { askRound } from '../net/dns-round';
import { checkNetworkSettings } from '../net/network-settings';
import { canaryName } from '../net/canaries';
import { runWorker } from '../threads';
import type { Services } from '../services';

/** Two connections for each domain under way, and room for DNS and files. */
const FILES_WANTED = 2 * MAX_CLAIMED + 600;
const SPACE_WANTED = 500 * 1024 ** 2;
const SPACE_NEEDED = 20 * 1024 ** 2;
const RESOLVER_PATIENCE_MS = 3_000;
const SLOW_RESOLVER_MS = 1_000;

/** Whether this machine is fit for a crawl. Only the resolver is contacted. */
export async function runDoctor(services: Services, settings: NetworkSettings): Promise<Finding[]> {
  checkNetworkSettings(settings);
  const { root, database } = services.folder;
  return [
    identity(services),
    ...(await Promise.all([resolver(settings), fileLimit(), diskSpace(root), store(database)])),
  ];
}

function identity({ identities }: Services): Finding {
  const subject = 'Identity';
  const found = identities.get();
  if (!found)
    return {
      subject,
      level: 'problem',
      message: 'None is set, so no crawl can start.',
      remedy: HOW_TO_SET_IDENTITY,
    };
  try {
    return ok(
      subject,
      `${userAgentOf(found)}, signed with key ${identities.keys.census.current().id.slice(0, 8)}…`,
    );
  } catch (error) {
    return {
      subject,
      level: 'problem',
      message: messageOf(error),
      remedy: 'Put the key back, or make a new one.',
    };
  }
}

async function resolver({ dnsServer }: NetworkSettings): Promise<Finding> {
  const subject = 'Resolver';
  const dns = new DnsClient(dnsServer);
  const clock = new AwakeClock();
  const end = await askRound(dns, clock, { name: canaryName(), family: 4, limitMs: RESOLVER_PATIENCE_MS });
  clock.close();
  dns.close();
  const server = dns.servers.join(', ') || 'The system resolver';
  const another = 'choose another resolver in Settings or with --dns-server.';
  const warn = (message: string, remedy: string): Finding => ({
    subject,
    level: 'warning',
    message: `${server} ${message}`,
    remedy,
  });
  if (end.kind === 'unanswered') {
    return {
      ...warn(
        `does not answer${end.code ? ` (${end.code.slice(1)})` : ''}. A crawl would wait for it.`,
        `Check the network connection, or ${another}`,
      ),
      level: 'problem',
    };
  }
  if (end.answer.kind === 'addresses')
    return warn(
      'gives an address for a name that does not exist, so dead names would look alive.',
      `Sign in to the network if it has a login page, or ${another}`,
    );
  if (end.lost > 0 || end.ms > SLOW_RESOLVER_MS)
    return warn('is slow or loses queries.', `A crawl will slow down to suit it. For speed, ${another}`);
  return ok(subject, `${server} answered in ${formatMs(end.ms)}`);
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
  return {
    subject,
    level: 'warning',
    message: `${limit ? `Only ${formatCount(limit)} files can be open` : 'The limit could not be read'}, so a crawl may have to slow down.`,
    remedy: `Run "ulimit -n ${FILES_WANTED}" in the shell that starts Canvass.`,
  };
}

async function diskSpace(folder: string): Promise<Finding> {
  const subject = 'Disk space';
  const { bavail, bsize } = await statfs(folder);
  const free = bavail * bsize;
  if (free >= SPACE_WANTED) return ok(subject, `${formatBytes(free)} free`);
  const remedy = `Free at least ${formatBytes(SPACE_WANTED)}, or use a data folder on another disk.`;
  return {
    subject,
    level: free < SPACE_NEEDED ? 'problem' : 'warning',
    message: `Only ${formatBytes(free)} is free for ${folder}.`,
    remedy,
  };
}

async function store(file: string): Promise<Finding> {
  const subject = 'Database';
  const health = await runWorker<string, string>('health-worker.cjs', file).catch(messageOf);
  if (health === 'ok') return ok(subject, 'It is sound and writable');
  if (health === 'database-locked')
    return {
      subject,
      level: 'problem',
      message: 'Another program has it locked.',
      remedy: `Close whatever has ${file} open.`,
    };
  return {
    subject,
    level: 'problem',
    message: `It failed its check: ${health}`,
    remedy:
      'Check the disk and the permissions of the file, then restore a backup or use another data folder.',
  };
}
