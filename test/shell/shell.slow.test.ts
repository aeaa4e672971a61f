import { EventEmitter } from 'node:events';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { byOutcome, cardSite, numbered, openWorld, scratchFolder, until } from '../support/world';
import { connectPage, loadMain, openApp } from './desktop';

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
  const crawl = world.app.crawls.get();
  expect([crawl.state, crawl.unprocessed, byOutcome(crawl)]).toEqual([
    'paused',
    0,
    { 'card-v1': world.log.requests.length / 2 },
  ]);

  expect((await openApp(world, { appData: app.appData })).seen.windows[0].options).toMatchObject({
    x: 10,
    y: 20,
    width: 1111,
    height: 777,
  });
});

test('an app with nothing to wait for quits at once', async () => {
  const { electron, seen } = await openApp(await openWorld(onTestFinished, {}));
  electron.app.quit();
  await new Promise(setImmediate);
  await until(() => seen.hasQuit);
  expect(electron.app.relaunch).not.toHaveBeenCalled();
});

test('a launch while the app quits is made once it has', async () => {
  const { electron, seen } = await openApp(await openWorld(onTestFinished, {}));
  seen.windows[0].emit('closed');
  electron.app.quit();
  for (const name of ['second-instance', 'activate']) electron.app.emit(name);
  expect([seen.windows.length, electron.app.relaunch.mock.calls.length]).toEqual([1, 1]);
  await until(() => seen.hasQuit);
});

test('no dictionary is downloaded', async () => {
  const { session } = (await openApp(await openWorld(onTestFinished, {}))).electron;
  expect(session.defaultSession.setSpellCheckerLanguages).toHaveBeenCalledWith([]);
});

test.for([
  ['Windows', (app) => app.seen.windows[0], 'query-session-end'],
  ['macOS and Linux', (app) => app.power, 'shutdown'],
])('a shutdown on %s waits for a crawl to pause, and for nothing else', async ([, sourceOf, name]) => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 300 }));
  const app = await openApp(world);
  const event = { preventDefault: vi.fn() };
  sourceOf(app).emit(name, event);
  expect(event.preventDefault).not.toHaveBeenCalled();

  await startCrawl(connectPage(app).api, numbered(900));
  await until(() => world.log.requests.length > 50);
  sourceOf(app).emit(name, event);
  expect(event.preventDefault).toHaveBeenCalled();
  await until(() => app.seen.hasQuit);
  expect(world.app.crawls.get()).toMatchObject({ state: 'paused', unprocessed: 0 });
});

test("Chromium's profile is not the data folder in another case, and is set before its lock", async () => {
  const { seen, appData } = await loadMain(scratchFolder(onTestFinished));
  expect(seen.paths.userData.toLowerCase()).not.toBe(join(appData, 'canvass').toLowerCase());
  expect([seen.lockedProfile, seen.paths.sessionData]).toEqual([seen.paths.userData, seen.paths.userData]);
});

test('a download gets the save dialog, and a failure is told', async () => {
  const { electron } = await openApp(await openWorld(onTestFinished, {}));
  for (const state of ['completed', 'cancelled', 'interrupted']) {
    // It has no `setSavePath`, since a path would keep the dialog from opening.
    const item = Object.assign(new EventEmitter(), {
      getFilename: () => 'cards.csv',
      setSaveDialogOptions: vi.fn(),
    });
    electron.session.defaultSession.emit('will-download', {}, item);
    expect(item.setSaveDialogOptions).toHaveBeenCalledWith({
      filters: [{ name: 'CSV', extensions: ['csv'] }],
    });
    item.emit('done', {}, state);
  }
  expect(electron.dialog.showMessageBox.mock.calls).toMatchObject([
    [{ message: expect.stringContaining('cards.csv was not saved') }],
  ]);
});

test('the page may write to the clipboard, and do nothing else', async () => {
  const { request, check } = (await openApp(await openWorld(onTestFinished, {}))).seen.permissions;
  const asked = ['clipboard-sanitized-write', 'clipboard-read', 'media', 'openExternal'];
  const granted = asked.map((permission) => new Promise((grant) => request({}, permission, grant)));
  for (const answers of [await Promise.all(granted), asked.map((permission) => check({}, permission))])
    expect(answers).toEqual([true, false, false, false]);
});

test('a reply opens in the mail program, by way of the clipboard where its link would be too long', async () => {
  const world = await openWorld(onTestFinished, {});
  const { cases } = world.app.desk;
  const id = cases.open(await cases.propose(Buffer.from('From: ops@a.demo\nSubject: Stop\n\nStop.')));
  const app = await openApp(world);
  const { shell, clipboard } = app.electron;
  const { api } = connectPage(app);
  const long = 'Words. '.repeat(300);
  expect(await api.cases.openReply({ id, body: 'Done & dusted' })).toBe(false);
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  expect(await api.cases.openReply({ id, body: long }).finally(() => platform.mockRestore())).toBe(true);
  expect([shell.openExternal.mock.calls.flat(), clipboard.writeText.mock.calls]).toEqual([
    ['Done%20%26%20dusted', ''].map((body) => `mailto:ops@a.demo?subject=Re%3A%20Stop&body=${body}`),
    [[long]],
  ]);
  shell.openExternal.mockRejectedValueOnce(new Error('No application'));
  await expect(api.cases.openReply({ id, body: '' })).rejects.toThrow('No mail program');
});

test('a query runs in a child process, and one that never ends can be cancelled', async () => {
  const { api } = connectPage(await openApp(await openWorld(onTestFinished, {})));
  const cancel = new AbortController();
  const endless = api.reports.query(
    { sql: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n' },
    { signal: cancel.signal },
  );
  expect((await api.reports.query({ sql: 'SELECT count(*) FROM crawls' })).rows).toEqual([[0]]);
  cancel.abort();
  await expect(endless).rejects.toThrow(/abort/i);
});

test('a second instance quits before it opens the store', async () => {
  const dataDir = scratchFolder(onTestFinished);
  const app = await loadMain(dataDir, { isFirstInstance: false });
  await app.becomeReady();
  expect([app.seen.hasQuit, app.seen.windows, readdirSync(dataDir)]).toEqual([true, [], []]);
});

test('a folder whose data was moved is refused, and no empty one is made', async () => {
  const [dataDir, drive] = [scratchFolder(onTestFinished), scratchFolder(onTestFinished)];
  writeFileSync(join(dataDir, 'canvass-moved-to.txt'), join(drive, 'data'));
  const app = await loadMain(dataDir);
  const { showMessageBox } = app.electron.dialog;
  showMessageBox.mockResolvedValueOnce({ response: 0 }).mockResolvedValueOnce({ response: 2 });
  await app.becomeReady();
  await until(() => app.seen.hasQuit);
  expect(showMessageBox.mock.calls.map(([{ detail }]) => detail)).toEqual(
    Array(2).fill(expect.stringContaining(`was moved to ${join(drive, 'data')}`)),
  );
  expect([readdirSync(dataDir), readdirSync(drive)]).toEqual([['canvass-moved-to.txt'], []]);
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
