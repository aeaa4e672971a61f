import { expect, test } from 'vitest';
import { Throttle } from '../../electron/crawl/throttle';
import { Slots } from '../../electron/fetch/slots';
import { logOf, reached } from '../support/observations';

const LOSING = [0, 1, 2].map((at) => reached(at, { attempt: 'retry' }));
const SLOW = [
  reached(0),
  ...Array.from({ length: 8 }, (_, index) => reached(200 * (index + 1), { ms: 900 })),
];

test.for([
  ['loses connections', LOSING, 'lost-connections', { requests: 40, openSites: 50 }],
  ['is slow', SLOW, 'slow-link', { requests: 20, openSites: 100 }],
  ['works', [reached(0)], null, { requests: 40, openSites: 100 }],
])('when the network %s, only the limit that helps is halved', ([, events, reason, expected]) => {
  const [slots, openSites] = [new Slots(40), new Slots(100)];
  const health = { log: logOf(events, 3_000), isResolverStrained: false };
  const transport = { awake: { isBehind: () => false } };
  const throttle = new Throttle({ limits: { slots }, openSites, health, transport }, () => 0);
  // Each is full, and has as many in line again.
  for (const limit of [slots, openSites])
    for (let taken = 0; taken < 2 * limit.most; taken++) void limit.acquire(true);
  throttle.adjust(3_000);
  for (const limit of [slots, openSites]) for (let freed = 0; freed < limit.most; freed++) limit.release();

  expect(throttle.reason).toBe(reason);
  expect({ requests: slots.inUse, openSites: openSites.inUse }).toEqual(expected);
});
