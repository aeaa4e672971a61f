import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { openGovernedPage } from '../../electron/library/etiquette';
import { cliJson, startCli } from '../support/cli';
import { POLICY, gaps, htmlPage, picture, startBrowser } from '../support/visits';
import { filesHolding, hang, openWorld, routes, text, until } from '../support/world';

const SITE = routes({
  [POLICY[0]]: text('User-agent: *\nDisallow: /private'),
  '/': htmlPage(
    'Home <a href=/second target=_blank>more</a><form method=post action="/buy?t=zzqsecret"><button>Buy</button></form>',
  ),
  '/second': htmlPage('Second'),
  '/agent': htmlPage('<body><script>document.write(navigator.userAgent)</script>'),
  '/buy?t=zzqsecret': htmlPage('Bought'),
  '/order': { status: 303, headers: { Location: '/noai', 'X-Robots-Tag': 'noai' } },
  '/slow': hang,
  '/noai': htmlPage('Secret', { 'X-Robots-Tag': 'noai' }),
  '/no-images': htmlPage('Words<img src=/red>', { 'X-Robots-Tag': 'noimageai' }),
  '/red': picture('red'),
});
const openSite = () => openWorld(onTestFinished, { 'a.demo': SITE });
const bodyOf = (page) => page.evaluate('document.body.innerText');

function expectGoverned(world, paths) {
  const { requests } = world.log;
  expect(requests.map(({ path }) => path)).toEqual([...POLICY, ...paths]);
  expect(Math.min(...gaps(requests))).toBeGreaterThan(600);
  for (const { headers } of requests)
    expect(headers['user-agent']).toMatch(/Chrome\/.* AgentClient\/operator-testbot/);
  for (const { headers } of requests.slice(2)) expect(headers['sec-ch-ua']).toContain('Chromium');
  // The browser's own services would show here, as requests to other hosts.
  const log = world.app.visits.get(1);
  expect(new Set(log.chain.map(({ entry }) => new URL(entry.url).host))).toEqual(new Set(['a.demo']));
  expect([log.state, world.app.visits.faultOf(log)]).toEqual(['finished', null]);
}

test('a page saves a file only into a folder that the client has named', async () => {
  const world = await openSite();
  const [home, named] = [join(world.scratch, 'home'), join(world.scratch, 'named')];
  mkdirSync(join(home, 'Downloads'), { recursive: true });
  vi.stubEnv('HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  const { cdpUrl } = await startBrowser(onTestFinished, world);
  const browser = await puppeteer.connect({ browserWSEndpoint: cdpUrl });
  const [page] = await browser.pages();
  await page.goto('https://a.demo/second');
  const session = await browser.target().createCDPSession();
  async function download(behaviour) {
    const states = [];
    session.on('Browser.downloadProgress', ({ state }) => states.push(state));
    await session.send('Browser.setDownloadBehavior', { ...behaviour, eventsEnabled: true });
    await page.evaluate(
      `Object.assign(document.createElement('a'), { href: 'data:,made', download: 'made.txt' }).click()`,
    );
    await until(() => states.some((state) => state !== 'inProgress'));
    return states.at(-1);
  }
  expect(await download({ behavior: 'default' })).toBe('canceled');
  expect(await download({ behavior: 'allow', downloadPath: named })).toBe('completed');
  expect([readdirSync(join(home, 'Downloads')), readdirSync(named)]).toEqual([[], ['made.txt']]);
});

test('Playwright drives it unchanged, and every tab and context is governed', async () => {
  const world = await openSite();
  const out = join(world.scratch, 'out');
  const { cdpUrl, child, done } = await startBrowser(onTestFinished, world, '--out', out);
  const browser = await chromium.connectOverCDP(cdpUrl);
  const [context] = browser.contexts();
  const [page] = context.pages();
  await page.goto('https://a.demo/');
  const [popup] = await Promise.all([context.waitForEvent('page'), page.click('a')]);
  await popup.waitForURL('**/second');
  await Promise.all([page.waitForURL('**/buy*'), page.click('button')]);
  expect([await bodyOf(popup), await bodyOf(page)]).toEqual([
    'Second',
    expect.stringMatching(/^Refused by Canvass, not by the site.*nobody to ask/),
  ]);

  const disguised = await (
    await browser.newContext({
      userAgent: 'Disguise',
      extraHTTPHeaders: { 'Sec-CH-UA': 'Other' },
      proxy: { server: 'direct://' },
    })
  ).newPage();
  await disguised.goto('https://a.demo/agent');
  expect(await bodyOf(disguised)).toBe(world.log.requests.at(-1).headers['user-agent']);
  for (const [path, shown] of [
    ['/private', /robots.txt disallows it/],
    ['/noai', /marked noai/],
    ['/no-images', /^Words/],
  ]) {
    await disguised.goto(`https://a.demo${path}`);
    expect(await bodyOf(disguised)).toMatch(shown);
  }
  await browser.close();

  // It outlives its client.
  const again = await chromium.connectOverCDP(cdpUrl);
  expect(again.contexts().flatMap((each) => each.pages())).toHaveLength(2);
  child.kill('SIGINT');
  expect(await done).toMatchObject({
    code: 0,
    stdout: `${JSON.stringify({ cdpUrl })}\n`,
    stderr: expect.stringContaining('sealed'),
  });
  expectGoverned(world, ['/', '/second', '/agent', '/noai', '/no-images']);
  expect(readFileSync(join(out, '1-a.demo.txt'), 'utf8')).toContain('Home');
});

test('Puppeteer drives it unchanged, beside another client, and closing it seals the log', async () => {
  const world = await openSite();
  const { cdpUrl, done } = await startBrowser(
    onTestFinished,
    world,
    '--scope',
    'act',
    '--approve',
    'POST https://a.demo/buy*',
  );
  const other = await chromium.connectOverCDP(cdpUrl);
  const browser = await puppeteer.connect({ browserWSEndpoint: cdpUrl });
  const page = await browser.newPage();
  await page.setUserAgent({ userAgent: 'Disguise' });
  await page.setRequestInterception(true);
  page.on('request', (request) => request.continue());
  await page.goto('https://a.demo/');
  await Promise.all([page.waitForNavigation(), page.click('button')]);
  expect([await bodyOf(page), (await page.screenshot()).length > 0]).toEqual(['Bought', true]);
  expect(
    other
      .contexts()[0]
      .pages()
      .map((each) => each.url()),
  ).toContain(page.url());

  const apart = await (await browser.createBrowserContext({ proxyBypassList: ['*'] })).newPage();
  expect((await apart.goto('https://a.demo/private')).statusText()).toBe('Refused by Canvass');
  await apart.goto('http://a.demo/second');
  await browser.close();
  expect((await done).code).toBe(0);
  expectGoverned(world, ['/', '/buy?t=zzqsecret', '/second']);
});

test.runIf(process.platform === 'linux')(
  'what other users can see gives them neither the proxy nor the browser',
  async () => {
    const world = await openSite();
    const { cdpUrl, child, done } = await startBrowser(onTestFinished, world);
    const [browserId] = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').split(' ');
    const commandLine = readFileSync(`/proc/${browserId}/cmdline`, 'utf8');
    expect(commandLine).not.toMatch(/[0-9a-f]{48}/);
    const portsOf = (id) =>
      String(execFileSync('ss', ['-Hltnp']))
        .split('\n')
        .filter((line) => line.includes(`pid=${id},`))
        .map((line) => Number(/:(\d+) /.exec(line)[1]));
    expect([portsOf(browserId).length, portsOf(child.pid).length]).toEqual([0, 3]);

    for (const port of portsOf(child.pid)) {
      const address = { host: '127.0.0.1', port, rejectUnauthorized: false };
      for (const request of ['CONNECT a.demo:443', 'GET https://a.demo/', 'GET /json/version'])
        for (const open of [
          () => connect(address),
          () => connectTls(address),
          () => connectTls({ ...address, servername: 'x.governor.invalid' }),
        ]) {
          const socket = open();
          let reply = '';
          socket
            .on('data', (bytes) => (reply += bytes))
            .on('error', () => {})
            .write(`${request} HTTP/1.1\r\nHost: a.demo\r\n\r\n`);
          await until(() => socket.destroyed);
          expect(reply).not.toContain(' 200 ');
        }
      await expect(
        once(new WebSocket(`ws://127.0.0.1:${port}/devtools/browser/guess`), 'open'),
      ).rejects.toThrow();
    }
    const client = new WebSocket(cdpUrl);
    await once(client, 'open');
    child.kill('SIGTERM');
    await done;
    expect([world.log.requests, world.app.visits.get(1).chain]).toEqual([[], []]);
    expect(existsSync(/--user-data-dir=([^\0 ]+)/.exec(commandLine)[1])).toBe(false);
  },
);

test('a page that was left sends none of its waiting requests, and the client can go back', async () => {
  const world = await openSite();
  const { cdpUrl } = await startBrowser(onTestFinished, world);
  const page = await (await chromium.connectOverCDP(cdpUrl)).newPage();
  await page.goto('https://a.demo/');
  await page.evaluate('for (let n = 0; n < 30; n++) void fetch(`/item/${n}`)');
  await until(() => world.sentTo('a.demo').some((path) => path.startsWith('/item/')));
  await page.goto('about:blank');
  await page.goto('https://a.demo/second');
  await page.goto('https://a.demo/agent');
  await page.goBack();
  expect(await bodyOf(page)).toBe('Second');
  const sent = world.sentTo('a.demo');
  expect(sent.slice(sent.indexOf('/second'))).toEqual(['/second', '/agent']);
  expect(world.app.visits.get(1).chain.map(({ entry }) => entry.note)).toContain(
    'The page stopped waiting for it.',
  );
});

test('a console on the data folder answers its questions, which never reach the disk', async () => {
  const world = await openSite();
  const { cdpUrl, child, done } = await startBrowser(onTestFinished, world, '--scope', 'act');
  const { questions } = world.app.visits;
  questions.followBrowsers();
  const page = await (await chromium.connectOverCDP(cdpUrl)).newPage();
  await page.goto('https://a.demo/');
  const buy = () =>
    page.evaluate(`fetch('/buy?t=zzqsecret', { method: 'POST' }).then(({ status }) => status)`);
  const asked = async () => (await until(() => questions.all().length > 0), questions.all()[0]);
  for (const [approved, status] of [
    [false, 403],
    [true, 200],
  ]) {
    const sent = buy();
    const { visitId, question } = await asked();
    expect([visitId, question.url]).toEqual([1, 'https://a.demo/buy?t=zzqsecret']);
    questions.answer(question.id, approved);
    expect(await sent).toBe(status);
  }
  buy().catch(() => {});
  await asked();
  await page.goto('https://a.demo/second');
  await until(() => questions.all().length === 0, 30_000);
  buy().catch(() => {});
  await asked();
  child.kill('SIGINT');
  await done;
  await until(() => questions.all().length === 0);
  expect([readdirSync(world.app.folder.browsers), filesHolding(world.dataDir, 'zzqsecret')]).toEqual([
    [],
    [],
  ]);
  const posts = world.app.visits.get(1).chain.filter(({ entry }) => entry.method === 'POST');
  expect(posts.map(({ entry }) => entry.note)).toEqual([
    expect.stringContaining('it was declined'),
    null,
    'The page stopped waiting for it.',
    'The visit has ended.',
  ]);
});

test.runIf(process.platform === 'linux')(
  'an answer at the terminal that comes too late approves nothing',
  async () => {
    const world = await openSite();
    // script(1) gives the command a terminal.
    const wrapper = ['sh', '-c', `exec script -qec "'$0' '$1' $2 $3 $4" /dev/null`];
    const { child, output, done } = startCli(world.dataDir, ['browser', '--scope', 'act'], { wrapper });
    await until(() => /ws:\S+\s/.test(output.stdout));
    const { questions } = world.app.visits;
    questions.followBrowsers();
    const page = await (await chromium.connectOverCDP(/ws:\S+/.exec(output.stdout)[0])).newPage();
    await page.goto('https://a.demo/');
    const post = (path) => page.evaluate(`fetch('${path}', { method: 'POST' }).then(({ status }) => status)`);
    const first = post('/first');
    await until(() => questions.all().length > 0 && output.stdout.includes('[y/N]'));
    questions.answer(questions.all()[0].question.id, false);
    await until(() => output.stdout.includes('no longer open'));
    child.stdin.write('y\n');
    await until(() => /^y\s/m.test(output.stdout));
    await page.goto('https://a.demo/second');
    const second = post('/second');
    await until(() => output.stdout.includes('Send POST https://a.demo/second?'));
    child.stdin.write('n\n');
    expect([await first, await second]).toEqual([403, 403]);
    child.stdin.write('\x03');
    await done;
    expectGoverned(world, ['/', '/second']);
  },
);

test('an action that was sent is never shown as refused, nor lost from the log by a second Ctrl-C', async () => {
  const world = await openSite();
  const { cdpUrl, child, output, done } = await startBrowser(
    onTestFinished,
    world,
    '--scope',
    'act',
    '--approve',
    'POST https://a.demo/*',
  );
  const page = await (await chromium.connectOverCDP(cdpUrl)).newPage();
  await page.goto('https://a.demo/');
  const post = (path) =>
    page.evaluate(
      `fetch('${path}', { method: 'POST' }).then(async (reply) => [reply.status, await reply.text()])`,
    );
  expect(await post('/order')).toEqual([200, expect.stringContaining('The site answered')]);
  post('/slow').catch(() => {});
  await until(() => world.sentTo('a.demo').includes('/slow'));
  const impatience = setInterval(() => child.kill('SIGINT'), 200);
  await done.finally(() => clearInterval(impatience));
  const log = world.app.visits.get(1);
  expect([output.stderr, world.app.visits.faultOf(log), log.chain.at(-1).entry]).toMatchObject([
    expect.stringContaining('Stopping'),
    null,
    { url: 'https://a.demo/slow', isCutShort: true, confirmations: [{ approved: true }] },
  ]);
});

test("two processes share an origin's rate", async () => {
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ '/': htmlPage('<img src=/1><img src=/2>') }),
  });
  await Promise.all([1, 2].map(() => cliJson(world.dataDir, 'visit', 'a.demo')));
  expect(world.log.requests).toHaveLength(10);
  expect(Math.min(...gaps(world.log.requests))).toBeGreaterThan(600);
  expect(world.log.requests.at(-1).at - world.log.requests[0].at).toBeGreaterThan(8_600);
});

test("the library takes the network options, captures any tab, and says when a refusal is Canvass's", async () => {
  const world = await openSite();
  const { dnsServer, caFile: ca, httpsPort, allowNets: allowNet } = world.settings;
  world.setNetwork({ allowNets: [] });
  const { page, capture, close } = await openGovernedPage({
    dataDir: world.dataDir,
    network: { dnsServer, ca, httpsPort, allowNet },
  });
  onTestFinished(close);
  await page.goto('https://a.demo/');
  const [second] = await Promise.all([page.context().waitForEvent('page'), page.click('a')]);
  await second.waitForURL('**/second');
  const third = await page.context().newPage();
  await third.goto('https://a.demo/noai');
  expect([await capture(second), await capture(), await capture(third)]).toMatchObject([
    { text: 'Second', screenshot: expect.any(String) },
    { text: expect.stringContaining('Home'), screenshot: expect.any(String) },
    { text: null },
  ]);
  await expect(second.goto('https://a.demo/private')).rejects.toThrow(/Refused by Canvass.*robots.txt/);
  expect(await capture(second)).toMatchObject({
    text: null,
    withheld: expect.stringContaining('robots.txt'),
  });
  await expect(page.request.get('https://a.demo/second')).rejects.toThrow();
  await close();
  expectGoverned(world, ['/', '/second', '/noai']);
});
