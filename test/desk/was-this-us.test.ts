import { afterAll, beforeAll, expect, test } from 'vitest';
import { readLoggedTime } from '../../electron/desk/logged-time';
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
  // With a later file from its one colleague, this folder knows every key of the team.
  const colleague = await openWorld(cleanUp.add, {});
  await world.app.desk.files.import(Buffer.from(await colleague.app.desk.files.export()), false);
  // Every answer below must hold for a past key too.
  world.app.settings.identities.keys.census.rotate();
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
  [
    "a proxy's Host",
    () => ({ headers: lines({ ...sent, host: 'app.inner.net', 'x-forwarded-host': 'a.demo' }), host: '' }),
    'ours',
  ],
  [
    'an inner Host',
    () => ({ headers: lines({ ...sent, host: 'app.internal' }), host: '' }),
    'cannot-tell',
    'Host',
  ],
  ['another host', () => ({ host: 'b.demo' }), 'replayed'],
  ['the www. form of its host', () => ({ host: 'www.a.demo' }), 'cannot-tell', 'Host'],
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
])('%s: %#', async (_name, change, verdict, missing = '') => {
  const answer = await world.app.desk.signatureChecks.check({
    headers: lines(sent),
    host: 'A.demo',
    time: inHours(0),
    ...change(),
  });
  expect([answer.verdict, answer.missing.join()]).toEqual([verdict, expect.stringContaining(missing)]);
});

const check = async (headers, more = {}, caseId = undefined) =>
  (await world.app.desk.signatureChecks.check({ headers, host: 'a.demo', time: inHours(0), ...more }, caseId))
    .verdict;

test('no mix of log formats and mail changes the answer', async () => {
  const escaped = (prefix) => (text) =>
    text.replace(/[":+/ ]/g, (sign) => prefix + sign.charCodeAt(0).toString(16));
  const formats = [
    ...['#', '%', '\\x', '\\u00'].map(escaped),
    JSON.stringify,
    (text) => text.replaceAll('"', '""'),
    (text) => text.replaceAll('" "', '"+"'),
  ];
  const mail = [
    (text) => text,
    (text) => text.replaceAll(' ', '\u00a0').replace(/"(.*?)"/g, '“$1”'),
    (text) => `Content-Transfer-Encoding: base64\n\n${Buffer.from(text).toString('base64')}`,
    (text) => text.replace(/.{61}/g, '$&\r\n> '),
  ];
  for (const format of formats)
    for (const send of mail)
      expect([
        await check(send(format(lines(sent)))),
        await check(send(format(`${lines(foreign)}\n${lines(sent)}`))),
        await check(send(format(lines(foreign)))),
      ]).toEqual(['ours', 'ours', 'not-ours']);
});

test.each([
  ['a rewritten agent', (text) => text.replace('"https://', '"https://gateway.demo/?to='), 'ours'],
  ['lower case', (text) => text.toLowerCase(), 'cannot-tell'],
  ['a blanked signature', (text) => text.replace(/=:.{86}/, `=:${'X'.repeat(86)}`), 'cannot-tell'],
  ['a shortened nonce', (text) => text.replace(/(nonce=".{9})[^"]+/, '$1…'), 'cannot-tell'],
  ['a slip in the key ID', (text) => text.replace(/keyid="./, 'keyid="'), 'cannot-tell'],
  [
    "no signature but another bot's",
    (text) => `${text.replace(/=:.*/, '')}\n${lines(foreign)}`,
    'cannot-tell',
  ],
])('our request with %s is never called not ours', async (_name, damage, verdict) => {
  expect(await check(damage(lines(sent)))).toBe(verdict);
});

test("a time in a case's email can confirm a request, and never makes it a replay", async () => {
  const { cases } = world.app.desk;
  const verdictFor = async (words) =>
    check(
      lines(sent, 'host'),
      { host: '', time: '' },
      cases.open(await cases.propose(Buffer.from(`About https://a.demo: ${words}`))),
    );
  expect(await verdictFor(`since ${inHours(-50)}`)).toBe('cannot-tell');
  expect(await verdictFor(`since ${inHours(-50)}, and again at ${inHours(0)}`)).toBe('ours');
});

test.each([
  ['[05/Mar/2026:15:04:09 +0100]', 'given'],
  ['2026/03/05 14:04:09', 'absent'],
  ['[Thu Mar 05 14:04:09.204817 2026]', 'absent'],
  ['Thu Mar  5 15:04:09 CET 2026', 'given'],
  ['Thu, 5 Mar 2026 08:34:09 -0530', 'given'],
  ['March 5, 2026 9:04:09 AM EST', 'given'],
  ['2026-03-05\t14:04:09,204', 'absent'],
  ['2026-03-05T16:04:09+02:00', 'given'],
  ['20260305T140409Z', 'given'],
  ['2026-03-05 14:04:09Z', 'given'],
  ['2026-03-05 09:04:09-05', 'given'],
  ['2026-03-05 14:04:09 GET /', 'absent'],
  ['2026-03-05 14:04:09 IST', 'unclear'],
  ['Mar 5, 2026 @ 14:04:09.123', 'absent'],
  ['2026/03/05 - 14:04:09', 'absent'],
  ['2026-03-05:14:04:09', 'absent'],
  ['Mar  5 14:04:09', 'absent'],
  ['1772719449000000000', 'given'],
])('the time %j is read', (text, zone) => {
  const seconds = 1_772_719_449;
  expect(readLoggedTime(text, 1_773_000_000)).toEqual({ seconds, endSeconds: seconds, zone });
});

test.each([
  ['2026-07-01 07:50-08:10 UTC', '2026-07-01T07:50', '2026-07-01T08:10', 'given'],
  ['2026-07-01 between 23:50 and 00:10 UTC', '2026-07-01T23:50', '2026-07-02T00:10', 'given'],
  ['2026-07-01 07:00-08:00', '2026-07-01T07:00', '2026-07-01T08:00', 'unclear'],
  ['2026-07-01 08:00 to 2026-07-03 09:00 CEST', '2026-07-01T06:00', '2026-07-03T07:00', 'given'],
  ['Dec 31 23:00:00', '2026-12-31T23:00', '2026-12-31T23:00', 'absent'],
  ['2026-07-01 10:00 Europe/Berlin', '2026-07-01T08:00', '2026-07-01T08:00', 'given'],
  ['2026-01-05 10:00 ET', '2026-01-05T15:00', '2026-01-05T15:00', 'given'],
  ['2026-01-05 10:00 SGT', '2026-01-05T02:00', '2026-01-05T02:00', 'given'],
  ['2026-01-05 10:00 CST', '2026-01-05T10:00', '2026-01-05T10:00', 'unclear'],
  ['2026-10-25 02:30 Europe/Berlin', '2026-10-25T02:30', '2026-10-25T02:30', 'unclear'],
])('on 2 January 2027, %j is from %s to %s UTC, with a zone that is %s', (text, from, to, zone) => {
  const [seconds, endSeconds, now] = [from, to, '2027-01-02T09:00'].map(
    (time) => Date.parse(`${time}Z`) / 1000,
  );
  expect(readLoggedTime(text, now)).toEqual({ seconds, endSeconds, zone });
});

test.each([
  '2026-02-31 10:00Z',
  '29/Feb/2026:10:00:00 +0000',
  '2026-00-10 10:00Z',
  '2026-03-00 10:00Z',
  '2026-03-05 10:00:99Z',
  'March 5, 2026 14:04 AM',
  '2026-03-05T10:00:00+45:00',
  '2026-03-05T10:00:00+01:75',
])('the time %j does not exist, and is not read as another', (text) => {
  expect(readLoggedTime(text, 1_772_000_000)).toBeNull();
});

test('a leap day and a leap second are read', () => {
  expect(readLoggedTime('2028-02-29T23:59:60Z', 0).seconds).toBe(Date.UTC(2028, 2, 1) / 1000);
});

test('a time that could be read two ways is refused', async () => {
  await expect(check(lines(sent), { time: '01/02/2026 10:00' })).rejects.toThrow(/Cannot read the time/);
});

test('an answer about one of several signatures says so', async () => {
  const { cases, signatureChecks } = world.app.desk;
  const id = cases.open(await cases.propose(Buffer.from('From: ops@a.demo\n\nWas this you?')));
  const headers = `${lines(sent)}\n\n${lines(foreign)}`;
  const { explanation } = await signatureChecks.check({ headers, host: 'a.demo', time: inHours(0) }, id);
  expect(explanation).toContain('2 signatures');
  expect((await cases.get(id)).reply.body).toContain('one of the requests in your log. It was ours.');
});
