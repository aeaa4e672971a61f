import type { BrowserWindow } from 'electron';
import type { ShellCommand } from '../../shared/console';
import { messageOf } from '../../shared/errors';
import { Host, type Desktop } from '../api/host';
import { asProblem } from '../store/sqlite';
import { serveConsole } from './console-bridge';
import { attendCrawls } from './crawl-presence';
import { SCHEME, type Electron } from './electron';
import { installMenu } from './menu';
import { confinePages } from './page-rules';
import { openWindow } from './window';

/** Three steps of five seconds, with their pacing. After that a crawl is left as a crash would leave it. */
const QUIT_DEADLINE_MS = 25_000;

/** Everything here that Electron needs before `ready` is synchronous, and `ready` is never awaited at the top level. */
export function launch(electron: Electron): void {
  const { app, dialog, protocol } = electron;
  if (!app.requestSingleInstanceLock()) return app.quit();
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
  app.setAppUserModelId('org.canvass.console');
  // A malformed message on the port surfaces as one of these, and must not end a crawl.
  process.on('unhandledRejection', (error) => console.error(error));
  confinePages(electron);

  app
    .whenReady()
    .then(() => start(electron))
    .catch((error: unknown) => {
      dialog.showErrorBox('Canvass could not start', asProblem(error)?.message ?? messageOf(error));
      app.exit(1);
    });
}

function start(electron: Electron): void {
  const { app, dialog, nativeTheme, shell } = electron;
  let window: BrowserWindow | null = null;

  const desktop: Desktop = {
    choosePath: async (kind) => {
      const { filePaths } = await dialog.showOpenDialog(showWindow(), {
        properties: kind === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'],
      });
      return filePaths[0] ?? null;
    },
    reveal: (path) => shell.showItemInFolder(path),
    composeMail: (mailto) => shell.openExternal(mailto),
    applyTheme: (theme) => (nativeTheme.themeSource = theme),
  };
  const host = new Host({ desktop });
  desktop.applyTheme(host.own.services.settings.get('theme') ?? 'system');

  function showWindow(route = ''): BrowserWindow {
    if (!window) {
      window = openWindow(electron, route);
      window.on('closed', () => (window = null));
      return window;
    }
    if (window.isMinimized()) window.restore();
    window.focus();
    return window;
  }

  function send(command: ShellCommand): void {
    showWindow(command.kind === 'go' ? command.route : '');
    host.emit('command', command);
  }

  serveConsole(electron, host);
  installMenu(electron, host, send);
  attendCrawls(electron, host, () => window, send);
  drainBeforeQuit(electron, host);
  app.on('second-instance', () => showWindow());
  app.on('activate', () => showWindow());
  app.on('window-all-closed', () => process.platform === 'darwin' || app.quit());
  showWindow();
}

/** Electron awaits no listener, so quitting is put off until the crawl has paused. */
function drainBeforeQuit({ app }: Electron, host: Host): void {
  let stage: 'open' | 'draining' | 'drained' = 'open';
  app.on('before-quit', (event) => {
    if (stage === 'drained') return;
    event.preventDefault();
    if (stage === 'draining') return;
    stage = 'draining';
    const deadline = new Promise((resolve) => setTimeout(resolve, QUIT_DEADLINE_MS).unref());
    void Promise.race([host.close(), deadline]).finally(() => {
      stage = 'drained';
      app.quit();
    });
  });
}
