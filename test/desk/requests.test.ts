import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { fetchAsBot } from '../../electron/app/fetch-as-bot';
import { networksIn } from '../../electron/base/networks';
import { CLOSED_ADDRESS, SITE_ADDRESS, jsonPage } from '../../electron/demo/site';
import { CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { verdictText } from '../../shared/probes/verdict';
import { cliJson, runCli } from '../support/cli';
import { CARD, IDENTITY, cardSite, openWorld, routes, scratchFolder } from '../support/world';

function openSupport() {
  const app = openApp({ dataDir: scratchFolder(onTestFinished) });
  onTestFinished(app.close);
  return app;
}
const pass = async (from, to, name?) =>
  to.desk.files.import(Buffer.from(await from.desk.files.export(name)), false);
const open = async ({ cases }, kind, text, domains?) => {
  const proposal = await cases.propose(Buffer.from(text));
  return cases.open({ ...proposal, kind, domains: domains ?? proposal.domains });
};

test.each([
  ['192.0.2.7', ['192.0.2.7']],
  ['192.0.2.7/32', ['192.0.2.7']],
  ['192.0.2.77/24', ['192.0.2.0/24']],
  ['192.0.2.0 - 192.0.3.255', ['192.0.2.0/23']],
  ['192.0.2.1-192.0.2.4', ['192.0.2.1', '192.0.2.2/31', '192.0.2.4']],
  ['2001:DB8:0::5/32', ['2001:db8::/32']],
  ['::ffff:192.0.2.7', ['192.0.2.7']],
  ...['::ffff:192.0.2.0/120', '192.0.2.0 / 24', '192.0.2.0/255.255.255.0', '192.0.2.0-255'].map((text) => [
    text,
    ['192.0.2.0/24'],
  ]),
  ...[
    '192.0.2',
    '192.0.2.256',
    '192.0.2.0/33',
    '192.0.2.9-192.0.2.1',
    '192.0.2.1-2001:db8::1',
    'a-b.org',
  ].map((text) => [text, []]),
])('%s is the networks %j', (text, names) => {
  expect(networksIn(text)).toEqual(names);
});

test('networks are listed, looked up, exported and imported like names', async () => {
  const [{ optOuts, records }, other] = [openSupport().desk, openSupport().desk];
  const added = optOuts.add(
    [
      '192.0.2.0-192.0.2.255',
      '2001:db8::/32',
      '0.0.0.0/0',
      'A <a@b.org> c.org',
      'a@b.org,c@d.org',
      '198.51.100.0/33',
    ].map((entry) => ({ entry })),
  );
  expect(added.map(({ kind }) => kind)).toEqual(['add', 'add', 'invalid', 'invalid', 'invalid', 'invalid']);
  expect(
    ['192.0.2.9', '192.0.2.0/25', '192.0.0.0/16', '192.0.3.9', '64:ff9b::c000:209', '2001:db8:5::1'].map(
      optOuts.entryFor,
    ),
  ).toEqual(['192.0.2.0/24', '192.0.2.0/24', null, null, '192.0.2.0/24', '2001:db8::/32']);
  expect([(await records.lookUp('192.0.2.9')).optOut.name, optOuts.search('192.0.2.9').length]).toEqual([
    '192.0.2.0/24',
    1,
  ]);
  for (const format of ['csv', 'text']) {
    other.optOuts.add(await other.optOuts.readFile(Buffer.from(optOuts.export(format))));
    expect(other.optOuts.all()).toEqual(optOuts.all());
    other.optOuts.delete(['192.0.2.0/24', '2001:db8::/32']);
  }
});

test.each([
  'a.org\n192.0.2.0 - 192.0.2.255',
  'domain,ip range,reason\na.org,192.0.2.0/24,Asked',
  'a.org,192.0.2.0/24,Asked',
  'CIDR;Site\n192.0.2.0/24;\n;a.org',
])('the file %j loses no range', async (text) => {
  const { optOuts } = openSupport().desk;
  optOuts.add(await optOuts.readFile(Buffer.from(text)));
  expect(optOuts.all().map(({ name }) => name)).toEqual(['192.0.2.0/24', 'a.org']);
});

test('no connection is made to a network that has opted out, and its cards are not called gone', async () => {
  const world = await openWorld(onTestFinished, {
    'inside.demo': cardSite(),
    'both.demo': cardSite({ dns: [SITE_ADDRESS, CLOSED_ADDRESS] }),
  });
  await world.crawl(['inside.demo']);
  const support = openSupport();
  support.desk.optOuts.add([{ entry: '127.0.0.0/31' }]);
  await pass(support, world.app);
  world.log.handshakes.length = 0;
  const { totals } = await world.crawl(['inside.demo', 'both.demo']);
  expect(totals.map(({ outcome, detail }) => `${outcome} ${detail}`)).toEqual([
    'network-error refused',
    'opted-out network',
  ]);
  expect(verdictText(await world.probe('inside.demo'))).toContain('the opt-out entry 127.0.0.0/31 covers it');
  await expect(fetchAsBot(world.app.settings, (fetch) => fetch('https://inside.demo/', 0))).rejects.toThrow(
    'on the opt-out list',
  );
  expect(world.log.handshakes).toEqual([]);
  expect((await world.app.reports.compare(1, 2)).counts).toMatchObject({ gone: 0, notAsked: 1 });
});

test('a network that opts out during a check gets no further request', async () => {
  const optOutNow = (response) => {
    world.app.desk.optOuts.add([{ entry: SITE_ADDRESS }]);
    response.writeHead(404).end();
  };
  const world = await openWorld(
    onTestFinished,
    { 'inside.demo': routes({ [ROBOTS_PATH]: optOutNow }) },
    { intervalMs: 600 },
  );
  expect(await world.probe('inside.demo')).toMatchObject({ outcome: 'opted-out', detail: 'network' });
  expect(world.sentTo('inside.demo')).toEqual([ROBOTS_PATH]);
});

test("an abuse ticket is answered from its time and address, on the team's machines", async () => {
  const [lab, support] = [await openWorld(onTestFinished, () => cardSite()), openSupport()];
  lab.app.settings.identities.set({ ...IDENTITY, contact: 'a@b.demo', addresses: ['198.51.100.0/28'] });
  expect(lab.app.site.kit().publications[0].body).toContain('198.51.100.0/28');
  await lab.crawl(['a.demo']);
  await lab.probe('b.demo');
  const time = new Date().toISOString();
  const id = await open(
    support.desk,
    'abuse-report',
    'From: abuse@rack.net\nSubject: Netscan from 198.51.100.7\n\nPlease explain.',
  );
  const ask = async (more = {}) => {
    const { activity } = await support.desk.signatureChecks.check(
      { headers: '', host: '', time, ...more },
      id,
    );
    return [activity, (await support.desk.cases.get(id)).reply.body];
  };
  expect((await ask())[1]).toMatch(
    /We cannot yet say what we were running[^]*not yet checked all our systems/,
  );
  await pass(lab.app, support, 'Lab');
  const [activity, reply] = await ask();
  expect(activity).toMatchObject({
    running: [
      { kind: 'probe', machine: 'Lab', requests: 2 },
      { kind: 'crawl', requests: 2 },
    ],
    source: { address: '198.51.100.7', isDeclared: true },
  });
  expect(reply).toMatch(
    /198.51.100.7 is one of the addresses[^]*we were running a crawl from[^]*a test[^]*address ranges/,
  );
  expect(reply).not.toContain('Lab');
  expect((await ask({ time: '2020-01-01T00:00:00Z', address: '203.0.113.9' }))[1]).toMatch(
    /203.0.113.9 is not one[^]*We have no record/,
  );
  expect((await ask({ time: '2999-01-01T00:00:00Z' }))[0].unknownOn).toEqual(['Lab']);
  expect((await runCli(lab.dataDir, 'was-this-us', '--time', time)).stdout).toContain('we were running');
});

test("everything held for a site goes into one file, and a person's address is found in other sites' cards", async () => {
  const cards = {
    'a.demo': 'Ask Kim@gmail.com.',
    'b.demo': 'Ask\nkim@gmail.com',
    'c.demo': 'Ask joakim@gmail.com',
  };
  const world = await openWorld(onTestFinished, (host) =>
    routes({ [CARD_PATH]: jsonPage({ ...CARD, description: cards[host] }) }),
  );
  await world.crawl(Object.keys(cards));
  world.app.probes.save(await world.probe('a.demo'));
  const { desk } = world.app;
  const id = await open(desk, 'access', 'From: ops@a.demo\n\nWhat do you hold on a.demo?');
  desk.cases.addNote(id, 'A private remark');
  expect((await desk.cases.get(id)).reply.body).not.toContain('We attach');
  const out = join(world.scratch, 'held.json');
  await cliJson(world.dataDir, 'lookup', 'a.demo', '--out', out, '--case', `${id}`);
  const text = readFileSync(out, 'utf8');
  expect(JSON.parse(text)).toMatchObject({
    cards: [{ domain: 'a.demo', text: expect.stringContaining('Kim@') }],
    savedProbes: [{ domain: 'a.demo' }],
    lists: [{ rank: 1 }],
    cases: [{ id }],
  });
  expect(text).not.toMatch(/private remark|b\.demo/);
  expect((await desk.cases.get(id)).reply.body).toContain('We attach a file');

  const { sharedSite, name, mentions } = await desk.records.lookUp('Kim <kim@gmail.com>');
  expect([name, mentions.cards.map(({ domain }) => domain).sort(), mentions.probes.length]).toEqual([
    'kim@gmail.com',
    ['a.demo', 'b.demo'],
    1,
  ]);
  expect([sharedSite, (await desk.records.lookUp('https://www.linkedin.com/in/kim')).sharedSite]).toEqual([
    expect.stringContaining('mailbox'),
    expect.stringContaining('page'),
  ]);
});

test('a probe from a case goes into its reply, and the latest one counts', async () => {
  let isFixed = false;
  const world = await openWorld(onTestFinished, () => (isFixed ? cardSite() : {}));
  const id = await open(world.app.desk, 'recheck', 'From: ops@a.demo\n\nWe fixed a.demo.');
  const replyAfterProbe = async () => (await cliJson(world.dataDir, 'case', 'probe', `${id}`))[0].reply.body;
  expect((await world.app.desk.cases.get(id)).reply.body).toContain('We have not yet checked a.demo again');
  expect(await replyAfterProbe()).toContain('a.demo has no counted card');
  isFixed = true;
  expect((await replyAfterProbe()).match(/we checked again.*/g)).toEqual([
    expect.stringContaining('serves a v1.0 Agent Card'),
  ]);
});

test('a retired machine is not waited for, on any machine, until it sends a newer file', async () => {
  const [support, lab, old] = [openSupport(), openSupport(), openSupport()];
  await pass(old, support, 'Old laptop');
  await support.desk.removals.remove('a.demo', { optOut: true });
  expect(support.desk.team.removalOf('a.demo').awaits).toEqual(['Old laptop']);
  await cliJson(support.folder.root, 'desk', 'retire', 'old laptop');
  await pass(support, lab, 'Support');
  expect([support, lab].map(({ desk }) => desk.team.removalOf('a.demo').awaits)).toEqual([[], []]);
  await pass(old, lab);
  await pass(support, lab);
  expect(lab.desk.team.removalOf('a.demo').awaits).toEqual(['Old laptop']);
});

test('an edit passes the checks of a new case, and an opt-out case does not close unnoticed', async () => {
  const { desk } = openSupport();
  const { cases } = desk;
  const id = await open(desk, 'opt-out', 'From: ops@a.org\nDate: 5 Jan 2026\n\nStop.', [
    'a.org',
    '192.0.2.0/24',
  ]);
  for (const change of [
    { sender: 'nobody' },
    { receivedOn: '' },
    { domains: ['kim@gmail.com'] },
    { domains: ['0.0.0.0/1'] },
  ]) {
    expect(() => cases.change(id, change)).toThrow();
    expect(() => cases.open({ ...cases.stored(id), ...change })).toThrow();
  }
  expect(() => cases.change(id, { state: 'closed' })).toThrow('a.org and 1 other are not opted out');
  expect(cases.countOverdue()).toBe(1);
  cases.optOut(id);
  cases.change(id, { state: 'closed' });
  expect([cases.countOverdue(), (await cases.get(id)).reply.body]).toEqual([
    0,
    expect.stringContaining('every site at an address in 192.0.2.0/24'),
  ]);
});

test('a removal case does not close until its site is removed, unless that is meant', async () => {
  const { desk } = openSupport();
  const [id, other] = [
    await open(desk, 'removal', 'Delete.', ['a.demo']),
    await open(desk, 'removal', 'Delete.', ['b.demo']),
  ];
  expect(() => desk.cases.change(id, { state: 'closed' })).toThrow('a.demo is not removed');
  await desk.removals.remove('a.demo', { optOut: false });
  desk.cases.change(id, { state: 'closed' });
  desk.cases.change(other, { state: 'closed', withoutRemoval: true });
  expect(desk.cases.stored(other).history.at(-1).text).toBe('State: closed, without the removal');
});

test('an edited reply outlasts a restart, and a date in the future is refused', async () => {
  const first = openSupport();
  const id = await open(first.desk, 'unsorted', 'Hello.');
  const { reply } = await first.desk.cases.get(id);
  first.desk.cases.saveReply(id, { body: 'In my own words.', of: reply.body });
  const second = openApp({ dataDir: first.folder.root });
  onTestFinished(second.close);
  expect((await second.desk.cases.get(id)).editedReply.body).toBe('In my own words.');
  expect(() => second.desk.cases.change(id, { receivedOn: '2999-01-01' })).toThrow('in the future');
});

test('a reply names the crawl among many probes, and the holdings of every domain', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { desk } = world.app;
  const names = Array.from({ length: 12 }, (_, index) => `n${index}.demo`);
  await world.crawl(names);
  for (const name of names) await world.probe(name);
  const id = await open(desk, 'rate-limit', `It was at ${new Date().toISOString()}.`, names);
  await desk.signatureChecks.check({ headers: '', host: '', time: '' }, id);
  const { body } = (await desk.cases.get(id)).reply;
  expect([body.includes('we were running a crawl'), body.match(/holds 1 copy/g).length]).toEqual([true, 12]);
});

test('a person whose address a card has is told where, and not asked for a domain', async () => {
  const card = { ...CARD, description: 'Write to kim@gmail.com.' };
  const world = await openWorld(onTestFinished, () => routes({ [CARD_PATH]: jsonPage(card) }));
  await world.crawl(['a.demo']);
  const { desk } = world.app;
  const id = await open(
    desk,
    'access',
    'From: kim@gmail.com\nSubject: My data\n\nWhat do you hold about me?',
    [],
  );
  const { body } = (await desk.cases.get(id)).reply;
  expect(body).toContain('kim@gmail.com appears in the Agent Card that we stored from a.demo');
  expect(body).not.toContain('which domain');
});
