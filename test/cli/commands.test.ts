import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { jsonPage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { cliJson, runCli, startCli } from '../support/cli';
import { CARD, cardSite, numbered, openWorld, routes, scratchFolder } from '../support/world';

test('a demo that cannot open its folder says why, and leaves nothing behind', async () => {
  const folder = scratchFolder(onTestFinished);
  writeFileSync(join(folder, 'demo'), '');
  const { code, stderr } = await startCli(folder, ['demo'], { wrapper: ['env', `TMPDIR=${folder}`] }).done;
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/demo is a file/) });
  expect(readdirSync(folder)).toEqual(['demo']);
});

test.each([
  [['crawl', 'list.csv'], /needs an identity.*canvass identity set/],
  [['crawl'], /Give one list: a file, --tranco/],
  [['crawl', 'missing.csv', '--dry-run'], /There is no file missing.csv/],
  [['crawl', 'a.csv', '--top', 'ten'], /whole number/],
  [['resume'], /no crawl in this data folder/],
  [['cards', '7'], /no crawl 7/],
  [['probe', 'a.demo', '--dns-server', 'dns.demo'], /not an IP address/],
  [['probe', 'a.demo', '--allow-net', '127.0.0.1'], /CIDR/],
  [['probe', 'a.demo', '--ca', 'package.json'], /Cannot read a PEM certificate/],
  [['optout', 'add', 'not a name'], /not a public domain name/],
])('canvass %j fails with its cause', async (args, message) => {
  const { code, stdout, stderr } = await runCli(scratchFolder(onTestFinished), ...args);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a site's text stays text in a terminal and a spreadsheet", async () => {
  const card = { ...CARD, name: '=cmd()\u001b[2J\u009b', provider: { organization: '@x\u202e\u0007' } };
  const world = await openWorld(onTestFinished, () => routes({ [CARD_PATH]: jsonPage(card) }));
  await world.crawl(['a.demo']);
  for (const args of [
    ['cards'],
    ['cards', '--json'],
    ['cards', '--full'],
    ['probe', 'a.demo', '--verbose'],
  ]) {
    const { stdout } = await runCli(world.dataDir, ...args);
    expect(stdout).toContain('@x\\u202e\\u0007');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect((await runCli(world.dataDir, 'cards', '--csv')).stdout).toMatch(/,'=cmd\(\).*,'@x/);
  expect((await cliJson(world.dataDir, 'cards', '--full'))[0].card).toEqual(card);
});

test('a sampled crawl asks only the sample', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const [crawl] = await cliJson(
    world.dataDir,
    'crawl',
    world.listFile(numbered(1_500)),
    '--sample',
    '10',
    '--seed',
    '4',
  );
  expect(crawl).toMatchObject({
    listed: 20,
    checked: 20,
    list: { sample: { perRange: 10, seed: 4 } },
    ranges: [{ population: 1_000 }, { population: 500 }],
  });
  expect(world.log.handshakes).toHaveLength(20);
});

test('the doctor passes a fit machine, and says how to fix an unfit one', async () => {
  const fit = await openWorld(onTestFinished, {});
  const [{ findings }] = await cliJson(fit.dataDir, 'doctor');
  expect(findings.map(({ subject }) => subject)).toEqual([
    'Identity',
    'Resolver',
    'HTTPS',
    'Certificates',
    'IPv6',
    'Key directory',
    'File limit',
    'Disk space',
    'Database',
  ]);

  const unfit = await openWorld(onTestFinished, {}, { identity: false });
  unfit.web.offline = true;
  unfit.db.exec('BEGIN IMMEDIATE');
  const { code, stdout } = await startCli(unfit.dataDir, ['doctor'], {
    wrapper: ['sh', '-c', 'ulimit -n 200; exec "$@"', 'sh'],
  }).done;
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /✗ Identity[^]*identity set[^]*✗ Resolver[^]*--dns-server[^]*! File limit[^]*ulimit -n[^]*✗ Database.*locked/,
  );
});

test('identity set keeps what is left out', async ({ expect, onTestFinished }) => {
  const dataDir = scratchFolder(onTestFinished);
  const set = async (...flags) => (await cliJson(dataDir, 'identity', 'set', ...flags))[0];
  await expect(set('--token', 'TestBot')).rejects.toThrow('--bot-version');
  await set('--token', 'TestBot', '--bot-version', '1', '--policy-url', 'https://a.demo/bot');
  expect((await set('--policy-url', 'https://b.demo/bot')).signatureAgent).toBe('https://b.demo');
  const apart = await set('--signature-agent', 'https://keys.demo', '--signature-form', 'dictionary');
  expect(await set('--addresses', '192.0.2.7')).toEqual({ ...apart, addresses: ['192.0.2.7'] });
  expect((await set('--signature-agent', '')).signatureAgent).toBe('https://b.demo');
});
