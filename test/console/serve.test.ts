import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { serve } from '../support/console';
import { scratchFolder } from '../support/world';

test('serves data only to its own page, with the token', async () => {
  const dataDir = scratchFolder(onTestFinished);
  const [server, other] = await Promise.all([serve(onTestFinished, dataDir), serve(onTestFinished, dataDir)]);
  expect(server.output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}\n$/);
  const { host, origin, search } = new URL(server.url);
  const opens = (query, headers) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`ws://${host}/api${query}`, { headers });
      socket.on('open', () => resolve(true) ?? socket.close()).on('error', () => resolve(false));
    });
  const statusOf = async (path, headers = {}) =>
    (await once(get(origin, { path, headers }), 'response'))[0].resume().statusCode;

  expect(await opens(search, { origin })).toBe(true);
  expect(await opens(search, { origin: 'http://localhost:9', host: 'localhost:9' })).toBe(true);
  expect(await opens('', { origin })).toBe(false);
  expect(await opens(new URL(other.url).search, { origin })).toBe(false);
  expect(await opens(search, {})).toBe(false);
  expect(await opens(search, { origin: 'http://elsewhere.demo' })).toBe(false);
  expect(await opens(search, { origin: 'http://rebound.demo', host: 'rebound.demo' })).toBe(false);
  expect([
    await statusOf('/'),
    await statusOf('/', { host: 'rebound.demo' }),
    await statusOf('/../cli.js'),
    await statusOf('/api'),
  ]).toEqual([200, 403, 404, 404]);
});

test.runIf(process.platform === 'linux')(
  'npm start without a display says so, and serves the console',
  async () => {
    const env = {
      ...process.env,
      DISPLAY: '',
      WAYLAND_DISPLAY: '',
      CANVASS_DATA_DIR: scratchFolder(onTestFinished),
    };
    const child = spawn(process.execPath, ['scripts/start.mjs'], { env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [[notice], [address]] = await Promise.all([once(child.stderr, 'data'), once(child.stdout, 'data')]);
    expect(String(notice)).toContain('There is no display');
    expect(await (await fetch(String(address))).text()).toContain('<title>Canvass</title>');
  },
);
