import { execFile } from 'node:child_process';
import { statfs } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ok, problem, type Finding } from '../../shared/crawls/doctor';
import { messageOf } from '../../shared/basics/errors';
import { formatBytes, formatCount, plural } from '../../shared/basics/format';
import { MAX_CLAIMED } from '../../shared/census/method';
import type { Colleague } from '../../shared/desk/team';
import { policyHostOf, userAgentOf } from '../../shared/settings/settings';
import { HOW_TO_SET_IDENTITY, type Identities } from '../identity/identities';
import { storedListPath, storedListState } from '../lists/stored-list';
import { checkNetworkSettings } from '../net/network-settings';
import type { DataFolder } from '../store/data-folder';
import { networkFindings } from './network-findings';
import { inReader } from './reader';
import type { Settings } from './settings';
import type { CrawlSummary } from '../../shared/crawls/crawls';

/** Two connections for each domain under way, and room for DNS and files. */
const FILES_WANTED = 2 * MAX_CLAIMED + 600;
const SPACE_WANTED = 500 * 1024 ** 2;
const SPACE_NEEDED = 20 * 1024 ** 2;

/** Whether this computer is ready for a crawl. Only the operator's own site is contacted, and only if connectivity checks are on. */
export async function runDoctor(
  {
    folder,
    settings,
    crawls,
    colleagues,
  }: { folder: DataFolder; settings: Settings; crawls: CrawlSummary[]; colleagues: Colleague[] },
  checksConnectivity = true,
): Promise<Finding[]> {
  checkNetworkSettings(settings.network());
  const operator = checksConnectivity ? settings.identities.get() : null;
  const own = identity(settings.identities);
  const others = await Promise.all([
    networkFindings(settings.openTransport(), operator && policyHostOf(operator)),
    operator && own.level === 'ok' ? keyDirectory(settings) : [],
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
  return {
    subject: 'Team',
    level: 'warning',
    message: `The last team sync file of ${name} is ${age} old. Opt-outs that were added there since then are not known here.`,
    remedy: 'Import a new one before a crawl.',
  };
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
async function keyDirectory(settings: Settings): Promise<Finding[]> {
  const found = await settings.checkKeyDirectory();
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
  const hashes = new Set(all.flatMap(({ list }) => [list.seedsSha256, list.populationSha256]));
  const faults: Finding[] = [];
  for (const sha256 of hashes) {
    const state = await storedListState(folder, sha256);
    if (state === 'whole') continue;
    const stuck = all.find((crawl) => crawl.state !== 'finished' && crawl.list.seedsSha256 === sha256);
    faults.push({
      subject,
      level: stuck || state === 'changed' ? 'problem' : 'warning',
      message: `${storedListPath(folder, sha256)} ${state === 'changed' ? 'does not match its hash' : 'cannot be read'}${stuck ? `, so crawl ${stuck.id} cannot resume` : ''}.`,
      remedy:
        'Restore a backup that has it, or read the same list again with "canvass crawl LIST --dry-run" and the same options.',
    });
  }
  return faults.length > 0 || hashes.size === 0
    ? faults
    : [ok(subject, `${plural(hashes.size, 'list')}, unchanged`)];
}
