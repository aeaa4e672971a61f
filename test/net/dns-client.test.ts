import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import packet from 'dns-packet';
import { expect, test } from 'vitest';
import { systemClock } from '../../electron/base/clock';
import { AwakeClock } from '../../electron/net/awake-clock';
import { DnsClient, askRound } from '../../electron/net/dns/dns-client';
import { numbered, until } from '../support/world';

const FOUND = { kind: 'addresses', addresses: ['127.0.0.1'] };

/** A resolver that answers by a name's first label, and keeps back the answer for `held`. */
async function openResolver(onDone) {
  const socket = createSocket('udp4');
  const heard = [];
  const held = [];
  socket.on('message', (query, { port }) => {
    const { id, questions } = packet.decode(query);
    const { name } = questions[0];
    const [label] = name.split('.');
    const flags = { broken: 2, missing: 3, refused: 5, truncated: packet.TRUNCATED_RESPONSE }[label] ?? 0;
    const answers = flags ? [] : [{ type: 'A', name, ttl: 60, data: '127.0.0.1' }];
    const reply = packet.encode({ type: 'response', id, flags, questions, answers });
    const send = () => socket.send(label === 'garbled' ? reply.subarray(0, -3) : reply, port, '127.0.0.1');
    heard.push({ name, port });
    if (label === 'held') held.push(send);
    else send();
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const dns = new DnsClient(`127.0.0.1:${socket.address().port}`, systemClock);
  onDone(() => {
    dns.close();
    socket.close();
  });
  const ask = (name) => new Promise((resolve) => dns.query(name, 4, 0, resolve));
  return { dns, ask, heard, held };
}

test('queries sent in one go share a socket, and each is sent once and gets its own reply', async ({
  onTestFinished,
}) => {
  const { ask, heard } = await openResolver(onTestFinished);
  const names = ['broken.demo', 'one.demo', 'missing.demo', 'refused.demo', 'two.demo'];
  expect(await Promise.all(names.map(ask))).toEqual([
    { kind: 'failed', code: 'ESERVFAIL' },
    FOUND,
    { kind: 'no-such-name' },
    { kind: 'failed', code: 'EREFUSED' },
    FOUND,
  ]);
  expect(heard).toEqual(names.map((name) => ({ name, port: heard[0].port })));
});

test('a query that is given up does not take its neighbour with it', async ({ onTestFinished }) => {
  const { dns, ask, held } = await openResolver(onTestFinished);
  const unwanted = [];
  const giveUp = dns.query('held.one.demo', 4, 0, (reply) => unwanted.push(reply));
  const neighbour = ask('held.two.demo');
  await until(() => held.length === 2);
  giveUp();
  for (const send of held) send();
  expect(await neighbour).toEqual(FOUND);
  expect(unwanted).toEqual([]);
});

test('a query can follow at once on one that was given up', async ({ onTestFinished }) => {
  const { dns, ask } = await openResolver(onTestFinished);
  dns.query('held.demo', 4, 0, () => {})();
  expect(await ask('one.demo')).toEqual(FOUND);
});

test('quick answers to other names do not cut short the wait for a slow one', async ({ onTestFinished }) => {
  const { ask, held } = await openResolver(onTestFinished);
  const beside = ask('held.one.demo');
  await Promise.all(numbered(10).map(ask));
  const after = ask('held.two.demo');
  // c-ares keeps its own time.
  await systemClock.sleep(2_200);
  for (const send of held) send();
  expect(await Promise.all([beside, after])).toEqual([FOUND, FOUND]);
});

test.for([
  ['garbled', 'EBADRESP'],
  ['broken', 'ESERVFAIL'],
  ['refused', 'EREFUSED'],
  ['truncated', null],
])(
  'a %s answer is charged to its own name, and not to a silent one beside it',
  async ([label, code], { onTestFinished }) => {
    const { dns } = await openResolver(onTestFinished);
    const awake = new AwakeClock(systemClock);
    onTestFinished(() => awake.close());
    const round = (name) => askRound(dns, awake, { name, family: 4, limitMs: 700 });
    expect(await Promise.all([round(`${label}.demo`), round('held.demo')])).toMatchObject([
      { kind: 'unanswered', code },
      { kind: 'unanswered', asked: 1, code: null },
    ]);
  },
);

test('closing ends every open query', async ({ onTestFinished }) => {
  const { dns, ask, held } = await openResolver(onTestFinished);
  const replies = Promise.all(['held.one.demo', 'held.two.demo'].map(ask));
  await until(() => held.length === 2);
  dns.close();
  expect(await replies).toEqual([{ kind: 'silent' }, { kind: 'silent' }]);
});

test('an answer that is cut short, from a resolver without TCP, is known to be that', async ({
  onTestFinished,
}) => {
  const { dns } = await openResolver(onTestFinished);
  const awake = new AwakeClock(systemClock);
  onTestFinished(() => awake.close());
  const round = (name) => askRound(dns, awake, { name, family: 4, limitMs: 5_000 });
  expect(await Promise.all([round('truncated.demo'), round('broken.demo')])).toMatchObject([
    { kind: 'unanswered', isCut: true },
    { kind: 'unanswered', isCut: false },
  ]);
});
