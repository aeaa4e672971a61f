import { expect, onTestFinished, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/demo-web';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { verdictOf } from '../../shared/probes/verdict';
import { cardSite, openWorld } from '../support/world';

test('keeps the whole trace', async () => {
  const world = await openWorld(
    onTestFinished,
    { 'a.demo': forwardingToWww('a.demo'), 'www.a.demo': cardSite() },
    { intervalMs: 100 },
  );
  const { domain, card, trace } = await world.probe('https://A.demo/pricing');

  expect([domain, card.path, card.finalUrl]).toEqual([
    'https://A.demo/pricing',
    CARD_PATH,
    `https://www.a.demo${CARD_PATH}`,
  ]);
  const [first, , reused, last, withheld] = trace.entries;
  expect(first).toMatchObject({
    url: `https://a.demo${ROBOTS_PATH}`,
    dns: { answers: ['127.0.0.1'], barred: [] },
    address: '127.0.0.1',
    tls: {
      version: 'TLSv1.3',
      chain: [
        { names: ['a.demo'], issuer: 'CN=Simulated Web Issuer' },
        {},
        {},
        { subject: 'CN=Simulated Web Root' },
      ],
    },
    response: { status: 301 },
  });
  expect(first.spans.map(({ phase }) => phase)).toEqual([
    'dns',
    'wait',
    'connect',
    'tls',
    'response',
    'body',
  ]);
  expect(
    Object.fromEntries(first.requestHeaders.map(([name, value]) => [name.toLowerCase(), value])),
  ).toEqual(world.log.requests[0].headers);
  expect([reused.reusedConnection, world.log.handshakes]).toEqual([true, ['a.demo', 'www.a.demo']]);
  expect(JSON.parse(last.body.text).name).toBe('Test agent');
  expect(withheld).toMatchObject({ kind: 'withheld', step: LEGACY_CARD_PATH, reason: 'card-found' });
  expect(world.app.probes.saved()).toEqual([]);
});

test('two spellings of a name share their requests', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const results = await Promise.all(world.app.probes.runAll(['a.demo', 'A.DEMO.']));
  expect(results.map(({ domain, outcome }) => `${domain} ${outcome}`)).toEqual([
    'a.demo card-v1',
    'A.DEMO. card-v1',
  ]);
  expect(world.sentTo('a.demo')).toEqual([ROBOTS_PATH, CARD_PATH]);
});

test('without an identity it goes out unsigned', async () => {
  const world = await openWorld(onTestFinished, () => cardSite(), { identity: false });
  expect((await world.probe('a.demo')).trace.signed).toBe(false);
  expect(world.log.requests[0].headers['user-agent']).toMatch(/^CanvassBot\/[\d.]+$/);
  expect(world.log.requests[0].headers.signature).toBeUndefined();
});

test('gives no verdict when our own network is away', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  world.web.offline = true;
  const result = await world.probe('a.demo');
  expect([result.outcome, verdictOf(result).sentence]).toEqual([
    null,
    expect.stringContaining('local network'),
  ]);
});
