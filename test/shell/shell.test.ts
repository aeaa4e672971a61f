import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/message-port';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PORT_CHANNEL } from '../../shared/console';
import { byOutcome, cardSite, numbered, openWorld, scratchFolder, until } from '../support/world';
import { MainPort, standInForElectron } from './stand-in';

/** Loads the built main file. That it returns before `ready` shows that it does not await it at the top level. */
async function loadMain(dataDir, { userData = scratchFolder(onTestFinished), ...options } = {}) {
  const standIn = standInForElectron(userData, options);
  vi.stubEnv('CANVASS_DATA_DIR', dataDir);
  vi.resetModules();
  vi.doMock('electron', () => standIn.electron);
  await import('../../dist/main.js');
  onTestFinished(async () => {
    standIn.electron.app.quit();
    await until(() => standIn.seen.hasQuit);
  });
  return { ...standIn, userData };
}

/** Runs the built preload file as the sandbox does, and posts it a port as the page does. */
function connectPage(
  { electron, seen },
  { frame = { parent: null, url: seen.windows[0].url }, fromSelf = true } = {},
) {
  const { port1, port2 } = new MessageChannel();
  const mainPort = new MainPort(port2);
  onTestFinished(() => port1.close());
  const listeners = [];
  const window = { addEventListener: (_name, listener) => listeners.push(listener) };
  const ipcRenderer = {
    postMessage: (channel) => electron.ipcMain.emit(channel, { senderFrame: frame, ports: [mainPort] }),
  };
  const require = (name) => {
    if (name !== 'electron') throw new Error(`A sandboxed preload cannot load ${name}.`);
    return { ipcRenderer };
  };
  runInNewContext(readFileSync(seen.windows[0].options.webPreferences.preload, 'utf8'), { window, require });
  for (const listener of listeners)
    listener({ source: fromSelf ? window : {}, data: PORT_CHANNEL, ports: [port2] });
  return { api: createORPCClient(new RPCLink({ port: port1 })), mainPort };
}

async function openApp(world, options?) {
  const app = await loadMain(world.dataDir, options);
  await app.becomeReady();
  expect(app.electron.dialog.showErrorBox).not.toHaveBeenCalled();
  return app;
}

async function startCrawl(api, names) {
  const uploadId = await api.lists.upload(new File([names.join('\n')], 'names.txt'));
  const { previewId } = await api.lists.preview({
    source: { kind: 'upload', uploadId, name: 'names.txt' },
    selection: {},
  });
  return (await api.crawls.start({ previewId })).id;
}

test('opens a sandboxed window on its own scheme, and answers a call through the preload', async () => {
  const world = await openWorld(onTestFinished, {});
  const app = await openApp(world);
  const [window] = app.seen.windows;
  expect(app.seen.schemes).toEqual([
    { scheme: 'app', privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
  expect(window.options.webPreferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });
  expect([
    isAbsolute(window.options.webPreferences.preload),
    existsSync(window.options.icon),
    window.webContents.listenerCount('preload-error'),
  ]).toEqual([true, true, 1]);

  await until(() => window.firstResponse);
  expect(window.firstResponse.headers.get('content-security-policy')).toContain("default-src 'self'");
  const html = await window.firstResponse.text();
  expect(html).not.toMatch(/<script(?![^>]*src="\.\/)/);
  const statusOf = async (url) => (await app.seen.handlers.app({ url })).status;
  expect(await statusOf(new URL(/src="(.*?)"/.exec(html)[1], window.url).href)).toBe(200);
  for (const url of ['app://console/..%2Fcli.js', 'app://console/../cli.js', 'app://other/index.html'])
    expect(await statusOf(url)).toBe(404);

  const { api } = connectPage(app);
  expect(await api.app.info()).toMatchObject({
    isDesktop: true,
    dataDir: world.dataDir,
    identity: { token: 'TestBot' },
  });
  expect(await api.settings.choosePath('folder')).toBe('/chosen');
  await expect(api.crawls.get({ id: 9 })).rejects.toMatchObject({ code: 'not-found', defined: true });
  await expect(api.crawls.get({ id: 'nine' })).rejects.toMatchObject({ code: 'bad-input', defined: true });
  expect(process.listenerCount('unhandledRejection')).toBeGreaterThan(1);
});

test('takes a port only from the console itself, and keeps the page in place', async () => {
  const app = await openApp(await openWorld(onTestFinished, {}));
  expect(connectPage(app, { frame: { parent: null, url: 'https://elsewhere.demo/' } }).mainPort.closed).toBe(
    true,
  );
  expect(connectPage(app, { frame: { parent: {}, url: 'app://console/' } }).mainPort.closed).toBe(true);
  expect(connectPage(app, { fromSelf: false }).mainPort.listenerCount('message')).toBe(0);

  const [window] = app.seen.windows;
  const navigation = { url: 'https://elsewhere.demo/', preventDefault: vi.fn() };
  window.webContents.emit('will-navigate', navigation);
  expect(navigation.preventDefault).toHaveBeenCalled();
  for (const url of ['https://a.demo/', 'http://a.demo/', 'file:///a', 'mailto:a@a.demo'])
    expect(window.onOpen({ url })).toEqual({ action: 'deny' });
  expect(app.electron.shell.openExternal.mock.calls).toEqual([['https://a.demo/']]);
});

test('a crawl keeps the machine awake, pauses for sleep, goes on after it, and announces its end', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 300 }));
  const app = await openApp(world);
  const { api } = connectPage(app);
  const id = await startCrawl(api, numbered(400));
  await until(() => world.log.requests.length > 100);
  expect(app.seen.blockers.size).toBe(1);

  app.power.emit('suspend');
  await until(() => app.seen.blockers.size === 0);
  expect((await api.crawls.get({ id })).state).toBe('paused');
  app.power.emit('resume');
  await until(() => app.seen.notifications.length > 0);
  expect(app.seen.notifications[0].options).toEqual({
    title: 'Crawl 1 has finished',
    body: '400 cards among 400 domains.',
  });
  expect(app.seen.windows[0].setProgressBar.mock.calls.some(([share]) => share > 0 && share < 1)).toBe(true);

  const commands = await api.app.commands();
  const next = commands.next();
  await api.app.info();
  app.seen.menu
    .flatMap(({ submenu = [] }) => submenu)
    .find(({ accelerator }) => accelerator === 'CmdOrCtrl+N')
    .click();
  expect((await next).value).toEqual({ kind: 'go', route: 'crawls/new' });
});

test('quitting pauses the crawl, loses nothing, and remembers the window', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 300 }));
  const app = await openApp(world);
  await startCrawl(connectPage(app).api, numbered(900));
  await until(() => world.log.requests.length > 50);
  app.electron.app.quit();
  expect(app.seen.hasQuit).toBe(false);
  await until(() => app.seen.hasQuit);
  const crawl = world.services.crawls.get();
  expect([crawl.state, crawl.unprocessed, byOutcome(crawl)]).toEqual([
    'paused',
    0,
    { 'card-v1': world.log.requests.length / 2 },
  ]);

  expect((await openApp(world, { userData: app.userData })).seen.windows[0].options).toMatchObject({
    x: 10,
    y: 20,
    width: 1111,
    height: 777,
  });
});

test('a second instance quits before it opens the store', async () => {
  const dataDir = scratchFolder(onTestFinished);
  const app = await loadMain(dataDir, { isFirstInstance: false });
  await app.becomeReady();
  expect([app.seen.hasQuit, app.seen.windows, readdirSync(dataDir)]).toEqual([true, [], []]);
});

test('a failure at start-up is shown in a dialog', async () => {
  const dataDir = scratchFolder(onTestFinished);
  writeFileSync(join(dataDir, 'canvass.db'), 'This is no database. '.repeat(50));
  const app = await loadMain(dataDir);
  await app.becomeReady();
  expect(app.electron.dialog.showErrorBox).toHaveBeenCalledWith(
    'Canvass could not start',
    expect.stringContaining('damaged'),
  );
  expect(app.electron.app.exit).toHaveBeenCalledWith(1);
});

test('only the entry and the preload load Electron, and workers are CommonJS that need no ES module', () => {
  const built = readdirSync('dist', { recursive: true, encoding: 'utf8' }).filter(
    (name) => /\.c?js$/.test(name) && !name.startsWith('renderer'),
  );
  const holding = (pattern) =>
    built.filter((name) => pattern.test(readFileSync(join('dist', name), 'utf8'))).sort();
  expect(holding(/(from |require\()"electron"/)).toEqual(['main.js', 'preload.cjs']);
  expect(holding(/Dynamic require of|require\("(env-paths|jose|@orpc)/)).toEqual([]);
  expect(built.filter((name) => /-worker\./.test(name) && !name.endsWith('.cjs'))).toEqual([]);
});
