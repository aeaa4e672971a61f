import { RPCHandler } from '@orpc/server/message-port';
import type { BrowserWindow, Rectangle } from 'electron';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PORT_CHANNEL } from '../../shared/api/console';
import { objectIn, parseJson } from '../../shared/basics/json';
import { consoleFile } from '../api/console-files';
import type { Host } from '../api/host';
import { handlerOptions, router } from '../api/router';
import { PACKAGE_ROOT, builtFile } from '../base/package-info';
import type { Electron } from './electron';

export const SCHEME = 'app';
const CONSOLE_URL = `${SCHEME}://console/`;
const FIRST_SIZE = { width: 1360, height: 880 };
const BOUNDS = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

export function openWindow(electron: Electron, route: string): BrowserWindow {
  const stateFile = join(electron.app.getPath('userData'), 'window.json');
  const saved = objectIn(existsSync(stateFile) ? parseJson(readFileSync(stateFile, 'utf8')) : null);
  const bounds = BOUNDS.safeParse(saved).data;
  const window = new electron.BrowserWindow({
    ...(bounds ? visibleBounds(electron, bounds) : FIRST_SIZE),
    minWidth: 1024,
    minHeight: 700,
    title: 'Canvass',
    icon: join(PACKAGE_ROOT, 'resources', 'icon.png'),
    backgroundColor: electron.nativeTheme.shouldUseDarkColors ? '#101216' : '#f6f7f9',
    webPreferences: {
      preload: builtFile('preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (saved.maximized === true) window.maximize();
  window.on('close', () => {
    try {
      writeFileSync(
        stateFile,
        JSON.stringify({ ...window.getNormalBounds(), maximized: window.isMaximized() }),
      );
    } catch (error) {
      console.error('The size of the window was not saved:', error);
    }
  });
  window.loadURL(`${CONSOLE_URL}#/${route}`).catch((error: unknown) => console.error(error));
  return window;
}

/** A window that was last on a monitor that has since gone would open out of sight. */
function visibleBounds({ screen }: Electron, { x, y, width, height }: Rectangle): Partial<Rectangle> {
  const isVisible = screen
    .getAllDisplays()
    .some(
      ({ workArea: area }) =>
        x < area.x + area.width && x + width > area.x && y >= area.y - 20 && y < area.y + area.height,
    );
  return isVisible ? { x, y, width, height } : { width, height };
}

/** No page leaves the console, opens a window or embeds another. Only https links go to the system's browser. */
export function confinePages({ app, shell }: Electron): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => {
      if (!event.url.startsWith(CONSOLE_URL)) event.preventDefault();
    });
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.on('preload-error', (_error, path, error) =>
      console.error(`The preload script ${path} failed:`, error),
    );
    contents.setWindowOpenHandler(({ url }) => {
      if (URL.canParse(url) && new URL(url).protocol === 'https:') void shell.openExternal(url);
      return { action: 'deny' };
    });
  });
}

/** Serves the console's files, and answers its calls. The window uses the default session, which `protocol` belongs to. */
export function serveConsole({ protocol, ipcMain, session }: Electron, host: Host): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const { body, ...head } = await consoleFile(url.startsWith(CONSOLE_URL) ? new URL(url).pathname : '');
    return new Response(body, head);
  });
  const isGranted = (permission: string): boolean => permission === 'clipboard-sanitized-write';
  session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(isGranted(permission)),
  );
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => isGranted(permission));

  const handler = new RPCHandler(router, handlerOptions);
  ipcMain.on(PORT_CHANNEL, ({ senderFrame, ports: [port] }) => {
    if (!port) return;
    if (senderFrame?.parent !== null || !senderFrame.url.startsWith(CONSOLE_URL)) return port.close();
    handler.upgrade(port, { context: { host } });
    port.start();
  });
}

/** Electron shows the save dialog for a download that has no path, but says nothing if the writing then fails. */
export function offerDownloads({ dialog, session }: Electron): void {
  session.defaultSession.on('will-download', (_event, item) => {
    const name = item.getFilename();
    const extension = name.slice(name.lastIndexOf('.') + 1);
    // Without a filter, Windows lets a new name lose its extension.
    item.setSaveDialogOptions({ filters: [{ name: extension.toUpperCase(), extensions: [extension] }] });
    item.once('done', (_done, state) => {
      if (state === 'interrupted')
        void dialog.showMessageBox({
          type: 'error',
          message: `${name} was not saved. The folder may be read-only, or the disk full.`,
        });
    });
  });
}
