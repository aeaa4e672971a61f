import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/message-port';
import { expect, onTestFinished, vi } from 'vitest';
import { PORT_CHANNEL } from '../../shared/api/console';
import { scratchFolder, until } from '../support/world';
import { MainPort, standInForElectron } from './stand-in';

/** Loads the built main file. That it returns before `ready` shows that it does not await it at the top level. */
export async function loadMain(
  dataDir,
  { appData = scratchFolder(onTestFinished), root = '.', ...options } = {},
) {
  const standIn = standInForElectron(appData, options);
  vi.stubEnv('CANVASS_DATA_DIR', dataDir);
  vi.resetModules();
  vi.doMock('electron', () => standIn.electron);
  // Each load of the main file adds a listener to this one process.
  process.setMaxListeners(0);
  await import(resolve(root, 'dist/main.js'));
  onTestFinished(async () => {
    standIn.electron.app.quit();
    await until(() => standIn.seen.hasQuit);
  });
  return { ...standIn, appData };
}

/** Runs the built preload file as the sandbox does, and posts it a port as the page does. */
export function connectPage(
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

export async function openApp(world, options?) {
  const app = await loadMain(world.dataDir, options);
  await app.becomeReady();
  expect(app.electron.dialog.showErrorBox).not.toHaveBeenCalled();
  return app;
}
