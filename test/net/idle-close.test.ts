import { describe, expect, onTestFinished, test } from 'vitest';
import { jsonPage } from '../../electron/demo/site';
import { AddressHistory } from '../../electron/net/http/address-history';
import {
  crossedRequest,
  timeoutShownBy,
  timeoutToldBy,
  waitForLikelyClose,
} from '../../electron/net/http/connection';
import { manualClock } from '../support/clock';
import { CARD_PATH as C, LEGACY_CARD_PATH as L, ROBOTS_PATH as R } from '../../shared/census/method';
import { requestsOf } from '../../shared/probes/trace';
import { linkWorld } from '../support/link';
import { CARD, cardSite, openWorld, routes } from '../support/world';

test.for([
  [500, 0],
  [760, 0],
  [800, 300],
  [1_050, 50],
  [1_150, 0],
  [1_900, 200],
])('a connection idle for %i ms on a path of 120 ms waits %i ms', ([idleMs, waitMs]) => {
  expect(waitForLikelyClose(idleMs, 120, 0)).toBe(waitMs);
});

test.for([
  ['an early end', 1_000, 40, 100, true],
  ['an end that could be an answer', 1_000, 100, 100, false],
  ['a connection that had not lain idle', 20, 40, 100, false],
  ['a path too short to tell', 1_000, 1, 8, false],
])('the evidence of a crossing: %s', ([, idleMs, afterWriteMs, roundTripMs, expected]) => {
  expect(crossedRequest({ idleMs, afterWriteMs }, roundTripMs)).toBe(expected);
});

test('a timeout is taken from the headers, or from a close that was seen', () => {
  expect([
    timeoutToldBy([['Keep-Alive', 'max=100, timeout=5']]),
    timeoutToldBy([['Server', 'lighttpd/1.4.69']]),
    timeoutToldBy([['Server', 'nginx']]),
    timeoutShownBy(1_700, 50),
    timeoutShownBy(1_970, 50),
    timeoutShownBy(400, 50),
  ]).toEqual([5_000, 1_000, Infinity, 1_000, 2_000, Infinity]);
});

test.for([
  ['steady timings', [100, 102, 104], 94],
  ['timings that disagree', [100, 160, 300], 0],
  ['a slow server on a short path', [30, 400, 400], 0],
  ['a box nearby that accepts connections itself', [1, 120, 121], 116],
])('the least round trip, from %s', ([, [connectMs, handshakeMs, firstByteMs], expected]) => {
  const history = new AddressHistory(manualClock());
  history.connected('192.0.2.1', { connectMs: 500, hasSlept: false, handshakeTripMs: 500 });
  history.connected('192.0.2.1', { connectMs, hasSlept: true, handshakeTripMs: handshakeMs });
  history.answered('192.0.2.1', firstByteMs);
  expect(history.leastRoundTrip('192.0.2.1')).toBe(expected);
});

describe('across a link of 600 ms', () => {
  /** With the usual interval, the second request is written when the connection has been idle for 1,200 ms. */
  async function probe(site, intervalMs = 1_800) {
    const world = await openWorld(onTestFinished, { 'a.demo': site }, { intervalMs });
    await linkWorld(onTestFinished, world, 600);
    const { outcome, trace } = await world.probe('a.demo');
    const resent = requestsOf(trace).filter((request) => request.resent).length;
    return { outcome, served: world.sentTo('a.demo'), connections: world.log.handshakes.length, resent };
  }

  test('a close after a whole second is waited for', async () => {
    expect(await probe(cardSite({ idleMs: 1_000 }), 1_000)).toMatchObject({
      outcome: 'card-v1',
      served: [R, C],
      resent: 0,
    });
  });

  test('a request that crosses a close is sent again, and served once', async () => {
    expect(await probe(cardSite({ idleMs: 1_500 }))).toEqual({
      outcome: 'card-v1',
      served: [R, C],
      connections: 2,
      resent: 1,
    });
  });

  test('a request that the site drops is not', async () => {
    const site = routes({ [C]: (response) => response.destroy(), [L]: jsonPage(CARD) });
    expect(await probe(site)).toEqual({ outcome: 'card-v1', served: [R, C, L], connections: 2, resent: 0 });
  });
});
