import { expect, test } from 'vitest';
import { Throttle } from '../../electron/crawl/throttle';
import { Slots } from '../../electron/fetch/slots';

test.for([
  ['isCrowded', 'lost-connections', { requests: 40, openSites: 50 }],
  ['isCongested', 'slow-link', { requests: 20, openSites: 100 }],
])('when the path %s, the reason is %s, and only that limit is halved', ([trouble, reason, expected]) => {
  const [slots, openSites] = [new Slots(40), new Slots(100)];
  const throttle = new Throttle({
    slots,
    openSites,
    judge: { isCrowded: () => false, isCongested: () => false, [trouble]: () => true },
    watch: { lastShortageAt: -Infinity, loss: { isStrained: () => false } },
    awake: { isBehind: () => false },
  });
  // Each is full, and has as many in line again.
  for (const limit of [slots, openSites])
    for (let taken = 0; taken < 2 * limit.most; taken++) void limit.acquire(true);
  throttle.adjust(0);
  for (const limit of [slots, openSites]) for (let freed = 0; freed < limit.most; freed++) limit.release();

  expect(throttle.reason).toBe(reason);
  expect({ requests: slots.inUse, openSites: openSites.inUse }).toEqual(expected);
});
