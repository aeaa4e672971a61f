import { hash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decodeJwt } from 'jose';
import { describe, test, vi } from 'vitest';
import { redirectTo } from '../../electron/demo/site';
import { cliJson, runCli } from '../support/cli';
import { POLICY, htmlPage, visit } from '../support/visits';
import { IDENTITY, filesHolding, openWorld, routes } from '../support/world';

vi.setConfig({ maxConcurrency: 2 });

describe.concurrent('an audit log', () => {
  test('gives no secret away', async ({ expect, onTestFinished }) => {
    const login = 'kennwort=zzqpassword';
    const echo = (response) =>
      response.writeHead(403).end(`No access to ${response.req.url}, or with ${login}`);
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        '/?t=zzqtyped': htmlPage(`<script type=module>
          await fetch('/in?sid=zzqquery', { method: 'POST', body: new URLSearchParams('${login}') });
          new WebSocket('wss://a.demo/?k=zzqsocket'); location = '/denied?k=zzqecho'</script>`),
        '/in?sid=zzqquery': echo,
        '/denied?k=zzqecho': (response) => response.writeHead(403).end(`No access with zzqecho`),
      }),
    });
    const { reason, audit } = await visit(world, ['a.demo/?t=zzqtyped#zzqfragment'], {
      scopes: ['act'],
      ask: () => true,
    });
    expect(reason).toContain('No access with zzqecho');
    expect(audit.find(({ method }) => method === 'POST')).toMatchObject({
      status: 403,
      confirmations: [{ approved: true }],
    });
    const { stdout } = await runCli(world.dataDir, 'visits', 'log', '1', '--json');
    expect(stdout).not.toMatch(new RegExp(`zzq|${hash('sha256', login)}`));
    expect(filesHolding(world.dataDir, 'zzq')).toEqual([]);
    expect((await runCli(world.dataDir, 'visits', 'verify', world.file('log.json', stdout))).code).toBe(0);
  });

  test("verifies on a colleague's machine once the team's keys are there, also after a removal", async ({
    expect,
    onTestFinished,
  }) => {
    const [ours, theirs] = await Promise.all(
      [1, 2].map(() => openWorld(onTestFinished, () => routes({ '/': htmlPage('Words') }))),
    );
    const { id } = await visit(theirs, ['kept.demo', 'removed.demo']);
    const verdictOn = async (log) =>
      (await runCli(ours.dataDir, 'visits', 'verify', ours.file('log.json', JSON.stringify(log)))).stdout;
    const whole = theirs.app.visits.export(id);
    expect(await verdictOn(whole)).toContain('import their latest team sync file');
    await ours.app.desk.files.import(Buffer.from(await theirs.app.desk.files.export()), false);
    expect(await verdictOn(whole)).toContain('intact');

    await theirs.app.desk.removals.remove('removed.demo', { optOut: false });
    const [erased] = await cliJson(theirs.dataDir, 'visits', 'log', String(id));
    expect(await verdictOn(erased)).toMatch(/intact.*emptied 3 entries/);
    expect(
      await verdictOn({ ...erased, chain: erased.chain.with(0, { ...erased.chain[0], entry: null }) }),
    ).toContain('Entry 1 was emptied');
    expect(await verdictOn({ ...erased, reason: 'All went well.' })).not.toContain('intact');
  });
});

test('the level is what the set-up reaches, and each publisher alone can find its report', async ({
  expect,
  onTestFinished,
}) => {
  const online = {};
  const world = await openWorld(onTestFinished, (host) =>
    host.endsWith('operator.demo')
      ? { reply: (path) => online[`https://${host}${path}`] }
      : routes({
          [POLICY[1]]: redirectTo('/missing'),
          '/contact': htmlPage('Words'),
          '/users/kim?id=7': htmlPage('Words'),
        }),
  );
  const { settings, site, visits, desk } = world.app;
  const publish = (isWanted: (url: string) => boolean = () => true) => {
    for (const { url, body, headers } of site.kit().publications)
      if (isWanted(url)) online[url] = { status: 200, body, headers: Object.fromEntries(headers) };
  };
  const conformance = async () => (await cliJson(world.dataDir, 'visits', 'agent'))[0].conformance;
  const evidence = () => decodeJwt(world.log.requests.at(-1).headers.agentid).delegation_chain[0];
  expect(await conformance()).toMatchObject({
    level: 2,
    needs: [/OAuth/, /contact/, /reports/].map((need) => expect.stringMatching(need)),
  });
  settings.identities.set({ ...IDENTITY, contact: 'bot@operator.demo' });
  publish((url) => url === IDENTITY.policyUrl);
  expect(online[IDENTITY.policyUrl].body).toContain('conformance level 2');

  const grant = (...flags) =>
    runCli(world.dataDir, 'visits', 'grant', '--issuer', 'https://login.demo', ...flags);
  expect((await grant('--id', 'eyJhbGciOiJub25lIn0.e30.')).stderr).toContain('That is a token');
  expect((await grant('--id', 'g-1', '--expires', '2020-01-01')).stderr).toContain('expired');
  expect((await grant('--id', 'g-1', '--user', 'zzquser')).stdout).toMatch(/level 2[^]*reports online/);
  await visit(world, ['other.demo/contact'], { user: 'zzquser', scopes: ['act'] });
  expect(evidence().evidence).toBe('local:consent');
  await visit(world, ['shop.demo/contact', 'shop.demo/users/kim?id=7'], { user: 'zzquser' });
  expect(evidence()).toMatchObject({
    evidence: 'oauth2:authorization_code',
    grant: { issuer: 'https://login.demo', id: 'g-1' },
  });
  const reportUrl = world.log.requests.at(-1).headers['agent-report'];

  publish((url) => !url.endsWith('jwks.json'));
  await site.check();
  expect(await conformance()).toEqual({ level: 3, needs: [expect.stringContaining('AgentID key')] });
  publish();
  expect((await site.check()).filter(({ level }) => level !== 'ok')).toEqual([]);
  expect(await conformance()).toEqual({ level: 4, needs: [] });
  expect(online[IDENTITY.policyUrl].body).toMatch(/conformance level 4.*login.demo/);

  expect(online[reportUrl].body.replace(/<[^>]*>/g, ' ')).toMatch(
    /shop.demo[^]*Requests +5[^]*response\) +0 [^]*\/contact[^]*\/users\/…/,
  );
  expect(online[reportUrl].body).not.toMatch(/other.demo|kim|zzquser|u_\w{24}/);
  const kit = join(world.scratch, 'kit');
  const reports = join(kit, 'agent.operator.demo/reports');
  await cliJson(world.dataDir, 'identity', 'site-kit', '--out', kit);
  expect(filesHolding(kit, 'shop.demo').map((name) => basename(name))).toEqual([basename(reportUrl)]);
  expect(readFileSync(join(reports, 'index.html'), 'utf8')).not.toContain(basename(reportUrl));
  await desk.removals.remove('shop.demo', { optOut: false });
  await cliJson(world.dataDir, 'identity', 'site-kit', '--out', kit);
  expect([filesHolding(kit, 'shop.demo'), readdirSync(reports).length]).toEqual([[], 2]);

  visits.recordGrant(null);
  expect((await conformance()).level).toBe(2);
  expect(await site.check()).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('level above 2') }),
  );
});
