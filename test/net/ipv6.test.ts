import { execFile, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { byOutcome, scratchFolder } from '../support/world';

const SET_UP = `ip link set lo up && ip link add home type veth peer name router && ip link set router up &&
  ip link set home up && ip address add fe80::1/64 dev home nodad`;

test('a link-local resolver is asked, and an IPv6-only site is not blamed for a missing route', async ({
  skip,
}) => {
  skip(
    spawnSync('unshare', ['-rnm', 'sh', '-c', SET_UP]).status !== 0,
    'it needs Linux namespaces and iproute2',
  );
  const config = join(scratchFolder(onTestFinished), 'resolv.conf');
  writeFileSync(config, 'nameserver fe80::1%home\n');
  const script = `${SET_UP} && mount --bind "$0" /etc/resolv.conf && "$1" scripts/run-ts.mjs test/net/isolated-host.ts`;
  const { stdout } = await promisify(execFile)('unshare', [
    '-rnm',
    'sh',
    '-c',
    script,
    config,
    process.execPath,
  ]);
  const { resolved, crawl, warnings, verdict } = JSON.parse(stdout);

  expect(resolved).toEqual(['card-v1', 'card-v1']);
  expect([byOutcome(crawl), crawl.unprocessed, crawl.unseen]).toEqual([
    { 'card-v1': 1, 'network-error': 1 },
    1,
    [{ range: '1-1000', cause: 'no-ipv6', count: 1 }],
  ]);
  expect(warnings).toContain(
    '1 unprocessed domain could be reached only over IPv6, which this machine lacked.',
  );
  expect(verdict).toContain('six.demo has only IPv6 addresses, and this machine cannot reach IPv6');
});
