import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { canIsolate, runIsolated } from '../support/namespace';
import { byOutcome, scratchFolder } from '../support/world';

const SET_UP = `ip link set lo up && ip link add home type veth peer name router && ip link set router up &&
  ip link set home up && ip address add fe80::1/64 dev home nodad`;

test('a link-local resolver is asked, and an IPv6-only site is not blamed for a missing route', async ({
  skip,
}) => {
  skip(!canIsolate(SET_UP), 'it needs Linux namespaces and iproute2');
  const config = join(scratchFolder(onTestFinished), 'resolv.conf');
  writeFileSync(config, 'nameserver fe80::1%home\n');
  const { resolved, crawl, warnings, verdict } = await runIsolated(
    `${SET_UP} && mount --bind '${config}' /etc/resolv.conf`,
    'test/net/isolated-host.ts',
  );

  expect(resolved).toEqual(['card-v1', 'card-v1']);
  expect([byOutcome(crawl), crawl.unprocessed, crawl.unseen]).toEqual([
    { 'card-v1': 1, 'network-error': 1 },
    1,
    [{ range: '1-1000', cause: 'no-ipv6', count: 1 }],
  ]);
  expect(warnings).toContain(
    '1 unprocessed domain had only IPv6 addresses, and no IPv6 connection succeeded on this network.',
  );
  expect(verdict).toContain('six.demo has only IPv6 addresses, and no IPv6 connection succeeded');
});
