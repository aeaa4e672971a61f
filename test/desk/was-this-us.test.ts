import { afterAll, beforeAll, expect, test } from 'vitest';
import { cardSite, cleanUps, openWorld } from '../support/world';

const cleanUp = cleanUps();
let world;
let sent;
let foreign;
const lines = (headers, ...without) =>
  Object.entries(headers)
    .filter(([name]) => !without.includes(name))
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();

beforeAll(async () => {
  world = await openWorld(cleanUp.add, () => cardSite());
  const other = await openWorld(cleanUp.add, () => cardSite());
  await Promise.all([world.probe('a.demo'), other.probe('a.demo')]);
  [sent, foreign] = [world, other].map(({ log }) => log.requests[0].headers);
  // Every answer below must hold for a past key too.
  world.services.identities.keys.census.rotate();
});
afterAll(cleanUp.undo);

test.each([
  ['header lines', () => ({}), 'ours'],
  ['a JSON log, with its own Host', () => ({ headers: JSON.stringify(sent), host: '' }), 'ours'],
  [
    'an nginx log line',
    () => ({
      headers: ['signature', 'signature-input', 'signature-agent']
        .map((name) => `"${sent[name].replaceAll('"', '\\x22')}"`)
        .join(' '),
    }),
    'ours',
  ],
  [
    'a common log time',
    () => ({
      time: new Date().toUTCString().replace(/.*, (\d+) (\w+) (\d+) (\S+).*/, '[$1/$2/$3:$4 +0000]'),
    }),
    'ours',
  ],
  ['another host', () => ({ host: 'b.demo' }), 'replayed'],
  ['the www. form of its host', () => ({ host: 'www.a.demo' }), 'replayed'],
  ['a later time', () => ({ time: inHours(3) }), 'replayed'],
  ['another key', () => ({ headers: lines(foreign) }), 'not-ours'],
  [
    "our key's name on another's signature",
    () => ({ headers: lines({ ...sent, signature: foreign.signature }) }),
    'not-ours',
  ],
  ['a stretched expiry', () => ({ headers: lines(sent).replace('expires=1', 'expires=2') }), 'not-ours'],
  [
    'only a user agent',
    () => ({ headers: `User-Agent: ${sent['user-agent']}` }),
    'cannot-tell',
    'Signature-Input',
  ],
  ['no Signature', () => ({ headers: lines(sent, 'signature') }), 'cannot-tell', 'the Signature header'],
  [
    'a cut Signature-Input',
    () => ({ headers: lines(sent).replace(/;nonce=.*/, '') }),
    'cannot-tell',
    'whole Signature-Input',
  ],
  ['no host', () => ({ headers: lines(sent, 'host'), host: '' }), 'cannot-tell', 'Host'],
  ['a local time without its zone', () => ({ time: inHours(2).slice(0, 19) }), 'cannot-tell', 'time zone'],
])('%s: %#', (_name, change, verdict, missing = '') => {
  const answer = world.services.signatureChecks.check({
    headers: lines(sent),
    host: 'A.demo',
    time: inHours(0),
    ...change(),
  });
  expect([answer.verdict, answer.missing.join()]).toEqual([verdict, expect.stringContaining(missing)]);
});

test('a time that could be read two ways is refused', () => {
  expect(() =>
    world.services.signatureChecks.check({ headers: lines(sent), host: 'a.demo', time: '01/02/2026 10:00' }),
  ).toThrow(/Cannot read the time/);
});
