import { execFile } from 'node:child_process';
import { createPublicKey, verify } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createLocalJWKSet, jwtVerify } from 'jose';
import { describe, test, vi } from 'vitest';
import { BLOCKED_ADDRESS, redirectTo } from '../../electron/demo/site';
import { findBrowser } from '../../electron/etiquette/browser/find-browser';
import { cliJson, runCli, startCli } from '../support/cli';
import { POLICY, gaps, htmlPage, picture, script, visit } from '../support/visits';
import { filesHolding, hang, openWorld, routes, text, until } from '../support/world';

// Each test runs a browser.
vi.setConfig({ maxConcurrency: 2 });

const to = (world, host) => world.log.requests.filter((request) => request.host === host);

describe.concurrent('a governed visit', () => {
  test('the test vector: it reads agents.txt first, keeps to Max-RPS, stops on 429, and logs it all', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'vector.demo': routes({
        [POLICY[1]]: text('User-agent: *\nMax-RPS: 0.5'),
        '/': htmlPage('Hello'),
        '/busy': { status: 429, headers: { 'Retry-After': '3' }, body: 'x' },
      }),
    });
    const [{ id, state, reason, audit }] = await cliJson(
      world.dataDir,
      'visit',
      'vector.demo',
      'https://vector.demo/busy',
      'https://vector.demo/never',
    );
    expect([state, reason]).toEqual(['halted', expect.stringContaining('429')]);
    expect(world.sentTo('vector.demo')).toEqual([...POLICY, '/', '/busy', '/busy', '/busy']);
    gaps(world.log.requests).forEach((gap, index) =>
      expect(gap).toBeGreaterThan([800, 1_800, 1_800, 2_900, 2_900][index]),
    );
    expect(audit.map(({ status }) => status)).toEqual([404, 200, 200, 429, 429, 429]);
    expect(audit[2]).toMatchObject({
      timestamp: expect.any(String),
      method: 'GET',
      url: 'https://vector.demo/',
      bytes: 36,
      latencyMs: expect.any(Number),
    });

    const [log] = await cliJson(world.dataDir, 'visits', 'log', String(id));
    const verdictOn = async (json) =>
      (await runCli(world.dataDir, 'visits', 'verify', world.file('log.json', JSON.stringify(json)))).stdout;
    expect(await verdictOn(log)).toContain('intact');
    expect(await verdictOn({ ...log, chain: log.chain.slice(0, -1) })).toContain('cut off');
    expect(
      await verdictOn(JSON.parse(JSON.stringify(log).replace('"status":429', '"status":200'))),
    ).toContain('Entry 4 was changed');
    for (const edit of [
      { urls: ['https://other.demo/'] },
      { reason: null },
      { urls: [], reason: 'A part was removed on request.' },
    ])
      expect(await verdictOn({ ...log, ...edit })).toContain('were changed');
    expect(await verdictOn({ ...log, seal: { ...log.seal, summary: undefined } })).toContain(
      'does not match',
    );
    expect(await verdictOn({ ...log, chain: log.chain.with(3, { ...log.chain[3], entry: null }) })).toContain(
      'Entry 4 was emptied',
    );
    expect(await cliJson(world.dataDir, 'visits', 'publishers')).toMatchObject([
      {
        host: 'vector.demo',
        requests: 6,
        errors: 3,
        topUrls: [{ url: 'https://vector.demo/busy', requests: 3 }, {}, {}, {}],
      },
    ]);
  });

  // Arrivals are stamped on this process's event loop, which a neighbour's or the visit's own disk writes would stall.
  test.sequential(
    'every way out is paced, identified and held to robots.txt, or else blocked',
    async ({ expect, onTestFinished }) => {
      const stun = createSocket('udp4').bind(0, '127.0.0.1');
      await once(stun, 'listening');
      onTestFinished(() => void stun.close());
      let datagrams = 0;
      stun.on('message', () => datagrams++);
      const tries = (way) => `fetch('/ok/${way}'); fetch('/no/${way}');`;
      const world = await openWorld(onTestFinished, {
        'ways.demo': routes({
          '/robots.txt': text('User-agent: operator-testbot\nDisallow: /no/'),
          '/start': redirectTo('/'),
          '/': htmlPage(`<link rel=prefetch href=/prefetch><link rel=preconnect href=https://idle.demo>
          <script type=speculationrules>{"prefetch":[{"urls":["/speculation"]}]}</script>
          <img src=/hop><img src=https://third.demo/i><img src=https://out.demo/i><img src=https://inner.demo/i><iframe src=https://third.demo/frame></iframe>
          <script>
            new Worker('/worker.js'); new SharedWorker('/shared.js'); navigator.serviceWorker.register('/service.js');
            open('/popup'); navigator.sendBeacon('/beacon', 'x'); new WebSocket('wss://ways.demo/socket'); fetch('/reset'); fetch('/408');
            const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${stun.address().port}' }] });
            peer.createDataChannel('x'); peer.setLocalDescription();
          </script>`),
          '/hop': redirectTo('/no/hop'),
          '/popup': htmlPage(`<script>${tries('popup')}</script>`),
          '/worker.js': script(tries('worker')),
          '/shared.js': script(tries('shared')),
          '/service.js': script(tries('service')),
          '/reset': (response) => response.destroy(),
          '/408': { status: 408 },
        }),
        'third.demo': routes({ '/frame': htmlPage('<img src=/in-frame>') }),
        'out.demo': {},
        'idle.demo': {},
        'inner.demo': { dns: [BLOCKED_ADDRESS] },
      });
      const { optOuts, signatureChecks } = world.app.desk;
      const { identities } = world.app.settings;
      optOuts.add([{ entry: 'out.demo' }]);
      const [{ state, audit }] = await cliJson(world.dataDir, 'visit', 'https://ways.demo/start');

      const [own, third] = [to(world, 'ways.demo'), to(world, 'third.demo')];
      const governed = [
        '/start',
        '/',
        '/hop',
        '/popup',
        '/worker.js',
        '/shared.js',
        '/service.js',
        '/reset',
        '/408',
        ...['popup', 'worker', 'shared', 'service'].map((way) => `/ok/${way}`),
      ];
      expect([state, own.map(({ path }) => path).sort()]).toEqual([
        'finished',
        [...POLICY, ...governed].sort(),
      ]);
      expect([own, third].map((requests) => requests.slice(0, 2).map(({ path }) => path))).toEqual([
        POLICY,
        POLICY,
      ]);
      expect([[...new Set(world.log.handshakes)].sort(), datagrams]).toEqual([
        ['third.demo', 'ways.demo'],
        0,
      ]);
      expect(Math.min(...gaps(own), ...gaps(third))).toBeGreaterThan(600);
      expect(own.at(-1).at - own[0].at).toBeGreaterThan((own.length - 1) * 1_000 - 400);
      const refused = audit
        .filter(({ result }) => result === 'refused')
        .map(({ url }) => new URL(url).pathname);
      expect(refused).toEqual(
        expect.arrayContaining(['/no/hop', '/no/worker', '/no/service', '/beacon', '/socket', '/prefetch']),
      );

      const keys = createLocalJWKSet(identities.directory('agent-id'));
      const tokens = await Promise.all(
        own.map(({ headers }) =>
          jwtVerify(headers.agentid, keys, { audience: 'https://ways.demo', typ: 'AIT+jwt' }),
        ),
      );
      expect(new Set(tokens.map(({ payload }) => payload.jti)).size).toBe(own.length);
      expect(tokens[0].payload.delegation_chain).toMatchObject([
        { principal_type: 'user', scopes: ['web:read'] },
      ]);
      expect(own[2].headers).toMatchObject({
        'sec-ch-ua': expect.stringContaining('Chromium'),
        'acting-for': expect.stringMatching(/^user-id=u_\w+; tenant=t_\w+; session=s_/),
      });
      expect(third.filter(({ headers }) => headers.agentid || headers['acting-for'])).toEqual([]);
      for (const { host, headers } of world.log.requests) {
        expect(headers['user-agent']).toMatch(
          /^Mozilla\/5.0 .*Chrome\/.* AgentClient\/operator-testbot\/2.1 \(\+https:\/\/operator.demo\/bot\)$/,
        );
        expect(headers['signature-input']).toContain(identities.keys.agent.current().id);
        expect(
          (
            await signatureChecks.check({
              headers: JSON.stringify(headers),
              host,
              time: new Date().toISOString(),
            })
          ).verdict,
        ).toBe('ours');
      }
    },
  );

  test('a change of state needs a wider scope and a confirmation, or a template', async ({
    expect,
    onTestFinished,
  }) => {
    const post = (path) =>
      `await fetch('${path}', { method: 'POST', body: new URLSearchParams({ q: 'hi', password: 'hunter' + 2 }) }).catch(() => {});`;
    const site = routes({
      [POLICY[1]]: text('User-agent: *\nDisallow-Action: /checkout'),
      '/': htmlPage(`<script type=module>${['/yes', '/no', '/checkout'].map(post).join('')}</script>`),
    });
    const world = await openWorld(onTestFinished, () => site);
    const asked = [];
    const [confirmed] = await Promise.all([
      visit(world, ['asked.demo'], {
        ask: (question) => asked.push(question) > 0 && !question.url.endsWith('/no'),
      }),
      visit(world, ['alone.demo'], {
        scopes: ['act'],
        templates: ['POST https://alone.demo/y*', 'POST https://alone.demo/checkout'],
      }),
    ]);
    expect(
      world.log.requests
        .filter(({ method }) => method === 'POST')
        .map(({ host, path }) => host + path)
        .sort(),
    ).toEqual(['alone.demo/yes', 'asked.demo/yes']);
    expect(asked).toMatchObject([
      { kind: 'scope' },
      { kind: 'action', url: 'https://asked.demo/yes', body: 'q=hi\npassword=••••' },
      { url: 'https://asked.demo/no' },
    ]);
    const { signature, ...record } = confirmed.audit.find(({ url }) => url.endsWith('/yes')).confirmations[1];
    expect(
      verify(
        null,
        Buffer.from(JSON.stringify(record)),
        createPublicKey({ key: confirmed.seal.publicKey, format: 'jwk' }),
        Buffer.from(signature, 'base64url'),
      ),
    ).toBe(true);
    expect(filesHolding(world.dataDir, 'hunter2')).toEqual([]);
    expect(new Set(world.log.requests.map(({ headers }) => headers['acting-for'].split(';')[0])).size).toBe(
      1,
    );
  });

  test('a 4xx is shown verbatim and never asked again in any context, and a removal covers the log', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'host.demo': routes({
        '/': htmlPage('<img src=https://strict.demo/x>'),
        '/robots.txt': text('User-agent: *\nDisallow: /private'),
      }),
      'strict.demo': routes({
        '/x': { status: 403, body: 'No hotlinking' },
        '/legal': { status: 451, body: 'Gone by zzqorder' },
      }),
    });
    const { state, reason, id, audit } = await visit(world, [
      'host.demo',
      'strict.demo/x',
      'strict.demo/legal',
      'host.demo/private',
    ]);
    expect([state, reason]).toEqual([
      'refused',
      expect.stringMatching(
        /403, and is never tried again[^]*451 Unavailable For Legal Reasons\n\nGone by zzqorder[^]*robots.txt disallows it, in line 2/,
      ),
    ]);
    expect(world.sentTo('strict.demo')).toEqual([...POLICY, '/x', '/legal']);

    const { visits } = world.app;
    const { records, removals } = world.app.desk;
    const requests = audit.filter(({ url }) => url.includes('strict.demo')).length;
    expect((await records.lookUp('strict.demo')).visits).toMatchObject([
      { id, host: 'strict.demo', requests },
    ]);
    await removals.remove('strict.demo', { optOut: false });
    expect([
      filesHolding(world.dataDir, 'strict.demo'),
      filesHolding(world.dataDir, 'zzqorder'),
      visits.faultOf(visits.get(id)),
    ]).toEqual([[], [], null]);
  });

  test('a removal from another process covers what a running visit logs and shows afterwards', async ({
    expect,
    onTestFinished,
  }) => {
    const held = [];
    const world = await openWorld(onTestFinished, {
      'midway.demo': routes({ '/': htmlPage('Words'), '/held': (response) => held.push(response) }),
    });
    const { visits } = world.app;
    const { id, done } = await visits.start({
      urls: ['midway.demo', 'midway.demo/held'],
      scopes: [],
      templates: [],
    });
    await until(() => held.length > 0);
    expect(visits.live(id)).toMatchObject({ pages: [{}], budgets: [{}] });
    await cliJson(world.dataDir, 'remove', 'midway.demo', '--yes', '--no-opt-out');
    held[0].writeHead(404).end('zzqlate');
    await done;

    expect(visits.get(id).chain.map(({ entry }) => entry)).toEqual([null, null, null, null]);
    expect(visits.live(id)).toMatchObject({ pages: [], budgets: [] });
    expect([
      filesHolding(world.dataDir, 'midway.demo'),
      filesHolding(world.dataDir, 'zzqlate'),
      visits.faultOf(visits.get(id)),
    ]).toEqual([[], [], null]);
    expect((await visit(world, ['midway.demo'])).audit).toHaveLength(3);
    expect(visits.all()[0].urls).toEqual(['https://midway.demo/']);
  });

  test("a removal covers what the site's page told third parties", async ({ expect, onTestFinished }) => {
    const counters =
      '<img src="https://count.demo/c?page=https%3A%2F%2Ftold.demo%2F"><img src="https://count.demo/c?title=zzqtitle">';
    const world = await openWorld(onTestFinished, {
      'told.demo': routes({ '/': htmlPage(counters) }),
      'next.demo': routes({ '/': htmlPage('Words') }),
      'count.demo': {},
    });
    const { visits, desk } = world.app;
    const { id } = await visit(world, ['told.demo', 'next.demo']);
    const exported = visits.get(id);
    await desk.removals.remove('told.demo', { optOut: false });
    expect(['told.demo', 'zzqtitle'].flatMap((needle) => filesHolding(world.dataDir, needle))).toEqual([]);
    expect(visits.agent.publishers()).toMatchObject([{ host: 'next.demo', requests: 3 }]);
    expect([exported, visits.get(id)].map((log) => visits.faultOf(log))).toEqual([null, null]);
  });

  test('a page is shown although it is no-store, with its mail links; a 404 fails; a refusal is logged once', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'shown.demo': routes({
        '/robots.txt': text('User-agent: *\nDisallow: /private'),
        '/': htmlPage('<a href="mailto:kim%40shown.demo?subject=Hi">zzqwrite</a>', {
          'Cache-Control': 'no-store',
        }),
      }),
    });
    const { state, pages } = await visit(world, ['shown.demo', 'shown.demo/contact']);
    expect([state, pages]).toMatchObject([
      'failed',
      [{ text: 'zzqwrite', addresses: ['kim@shown.demo'], isOnlyShown: true }],
    ]);
    expect(filesHolding(world.dataDir, 'zzqwrite')).toEqual([]);

    world.app.desk.optOuts.add([{ entry: 'left.demo' }]);
    const { audit } = await visit(world, ['shown.demo/private', 'left.demo/contact']);
    expect(audit.flatMap(({ result, url }) => (result === 'refused' ? url : []))).toEqual([
      'https://shown.demo/private',
      'https://left.demo/contact',
    ]);
  });

  test('a page whose connection is dropped is asked for once', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {
      'drops.demo': routes({ '/': (response) => response.destroy() }),
    });
    expect([(await visit(world, ['drops.demo'])).state, world.sentTo('drops.demo')]).toEqual([
      'halted',
      [...POLICY, '/'],
    ]);
  });

  test('policy files that redirect to www. are asked for once', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {
      'moved.demo': { reply: (path) => redirectTo(`https://www.moved.demo${path}`) },
      'www.moved.demo': routes({ '/': htmlPage('Words') }),
    });
    await visit(world, ['moved.demo']);
    expect(world.sentTo('www.moved.demo')).toEqual([...POLICY, '/']);
  });

  test('no-store, noai and noimageai keep content out of what is saved', async ({
    expect,
    onTestFinished,
  }) => {
    const showing = (image, headers) =>
      htmlPage(`Words <img src=${image} style="position: absolute; top: 200px" alt="">`, headers);
    const pages = {
      'plain.demo': showing('/red'),
      'bare.demo': htmlPage('Words'),
      'marked-image.demo': showing('/marked'),
      'no-images.demo': showing('/red', {
        'X-Robots-Tag': 'noimageai',
        'Content-Security-Policy': "style-src-elem 'none'",
      }),
      'noai.demo': htmlPage('Secret', { 'X-Robots-Tag': 'noai' }),
      'meta.demo': htmlPage('<meta name=robots content=noai>Secret'),
      'no-store.demo': htmlPage('Secret', { 'Cache-Control': 'no-store' }),
    };
    const world = await openWorld(onTestFinished, (host) =>
      routes({
        '/': pages[host],
        '/red': picture('red'),
        '/marked': picture('red', { 'X-Robots-Tag': 'noimageai' }),
      }),
    );
    const out = join(world.scratch, 'out');
    await cliJson(world.dataDir, 'visit', ...Object.keys(pages), '--out', out);
    const saved = (extension) =>
      readdirSync(out)
        .filter((name) => name.endsWith(extension))
        .map((name) => readFileSync(join(out, name)));
    expect(saved('.txt').map((bytes) => String(bytes).trim())).toEqual(['Words', 'Words', 'Words', 'Words']);
    expect(saved('.png').map((bytes) => bytes.equals(saved('.png')[1]))).toEqual([false, true, true, true]);
  });

  test("a page's scripts see the user agent that its server does", async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {
      'echo.demo': routes({ '/': htmlPage('<body><script>document.write(navigator.userAgent)</script>') }),
    });
    const { pages } = await visit(world, ['echo.demo']);
    expect(pages[0].text).toBe(world.log.requests.at(-1).headers['user-agent']);
  });

  test('a visit whose process dies is halted, and its log is not vouched for', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, { 'stuck.demo': routes({ '/': hang }) });
    const { visits } = world.app;
    const run = startCli(world.dataDir, ['visit', 'stuck.demo']);
    await until(() => world.sentTo('stuck.demo').includes('/'));
    expect(visits.get(1).state).toBe('running');
    run.child.kill('SIGKILL');
    await run.done;
    expect([visits.get(1).state, visits.faultOf(visits.get(1))]).toEqual([
      'halted',
      expect.stringContaining('not signed yet'),
    ]);
  });

  test.runIf(process.platform === 'linux')(
    'a terminal is asked before each change of state',
    async ({ expect, onTestFinished }) => {
      const posts = `<script type=module>for (const path of ['/yes', '/no']) await fetch(path, { method: 'POST' }).catch(() => {})</script>`;
      const world = await openWorld(onTestFinished, { 'asked.demo': routes({ '/': htmlPage(posts) }) });
      // script(1) gives the command a terminal.
      const wrapper = ['sh', '-c', `exec script -qec "'$0' '$1' $2 $3 $4 $5" /dev/null`];
      const { child, output, done } = startCli(world.dataDir, ['visit', 'asked.demo', '--scope', 'act'], {
        wrapper,
      });
      for (const [path, answer] of [
        ['/yes', 'y\n'],
        ['/no', '\n'],
      ]) {
        await until(() => output.stdout.includes(`Send POST https://asked.demo${path}?`));
        child.stdin.write(answer);
      }
      await done;
      expect(world.sentTo('asked.demo')).toEqual([...POLICY, '/', '/yes']);
    },
  );

  test("the manual's example gives an agent author a governed page", async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, { 'a.demo': routes({ '/': htmlPage('Hello') }) });
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['docs/examples/read-a-page.js', 'https://a.demo/'],
      { env: { ...process.env, CANVASS_DATA_DIR: world.dataDir } },
    );
    expect(stdout).toBe('Hello (finished after 3 requests)\n');
    expect(() => findBrowser(null, { CANVASS_BROWSER: join(world.scratch, 'none') })).toThrow(
      /There is no browser.*Install one/,
    );
  });
});
