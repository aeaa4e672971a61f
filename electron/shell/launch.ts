import type { BrowserWindow } from 'electron';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ShellCommand } from '../../shared/api/console';
import { messageOf, unavailable } from '../../shared/basics/errors';
import { mailtoOf, type ReplyDraft } from '../../shared/desk/cases';
import { Host, type Desktop } from '../api/host';
import { openApp } from '../app/app';
import { defaultDataDir, MissingFolder, setDefaultDataDir } from '../store/data-folder';
import { asProblem } from '../store/sqlite';
import { attendCrawls } from './crawl-presence';
import type { Electron } from './electron';
import { installMenu } from './menu';
import { drainBeforeQuit } from './quitting';
import { SCHEME, confinePages, offerDownloads, openWindow, serveConsole } from './window';

/** Everything here that Electron needs before `ready` is synchronous, and `ready` is never awaited at the top level. */
export function launch(electron: Electron): void {
  const { app, dialog, protocol } = electron;
  // Before the lock, which lives in the profile.
  keepProfileApart(electron);
  if (!app.requestSingleInstanceLock()) return app.quit();
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
  app.setAppUserModelId('org.canvass.console');
  // A malformed message on the port surfaces as one of these, and must not end a crawl.
  process.on('unhandledRejection', (error) => console.error(error));
  // Whatever its window says, a session with a language downloads that dictionary from a third party.
  app.on('session-created', (session) => session.setSpellCheckerLanguages([]));
  confinePages(electron);

  app
    .whenReady()
    .then(() => findDataFolder(electron))
    .then((isFound) => (isFound ? start(electron) : app.quit()))
    .catch((error: unknown) => {
      dialog.showErrorBox('Canvass could not start', asProblem(error)?.message ?? messageOf(error));
      app.exit(1);
    });
}

/** Electron would name it "Canvass", and on macOS that is the data folder "canvass" in another case. */
function keepProfileApart({ app }: Electron): void {
  const profile = join(app.getPath('appData'), 'Canvass Window');
  mkdirSync(profile, { recursive: true });
  app.setPath('userData', profile);
  app.setPath('sessionData', profile);
}

const [RETRY, CHOOSE, QUIT] = [0, 1, 2];

function missingFolder(): MissingFolder | null {
  try {
    defaultDataDir();
    return null;
  } catch (error) {
    if (error instanceof MissingFolder) return error;
    throw error;
  }
}

/** Asks until the data folder is there. False if the user quits instead. */
async function findDataFolder({ dialog }: Electron): Promise<boolean> {
  for (let missing; (missing = missingFolder());) {
    const { path, movedTo } = missing;
    const { response } = await dialog.showMessageBox({
      type: 'warning',
      message: 'The data folder is missing',
      detail: `${movedTo ? `The data in ${path} was moved to ${movedTo}. Choose that folder.` : `Canvass keeps its data in ${path}. Connect that drive, and try again.`} A new folder would have none of your opt-outs, removals or keys.`,
      buttons: ['Try again', 'Choose another folder…', 'Quit'],
      defaultId: RETRY,
      cancelId: QUIT,
    });
    if (response === QUIT) return false;
    if (response !== CHOOSE) continue;
    const [chosen] = (await dialog.showOpenDialog({ properties: ['openDirectory', 'createDirectory'] }))
      .filePaths;
    if (!chosen) continue;
    await openApp({ dataDir: chosen }).close();
    setDefaultDataDir(chosen);
  }
  return true;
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
    composeMail: (reply) => composeMail(electron, reply),
    applyTheme: (theme) => (nativeTheme.themeSource = theme),
  };
  const host = new Host({ desktop });
  desktop.applyTheme(host.own.app.settings.theme());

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
  offerDownloads(electron);
  installMenu(electron, host, send);
  attendCrawls(electron, host, () => window, send);
  const isQuitting = drainBeforeQuit(electron, host);
  let willRelaunch = false;

  function reopen(): void {
    if (!isQuitting()) return void showWindow();
    if (!willRelaunch) app.relaunch();
    willRelaunch = true;
  }

  app.on('second-instance', reopen);
  app.on('activate', reopen);
  app.on('window-all-closed', () => process.platform === 'darwin' || app.quit());
  showWindow();
}

/** Windows opens no longer address, and a reply easily makes one. */
const LONGEST_WINDOWS_URL = 2_081;

/** True if the body was too long for the link, and is on the clipboard instead. */
async function composeMail({ clipboard, shell }: Electron, reply: ReplyDraft): Promise<boolean> {
  const isTooLong = process.platform === 'win32' && mailtoOf(reply).length > LONGEST_WINDOWS_URL;
  if (isTooLong) await clipboard.writeText(reply.body);
  await shell.openExternal(mailtoOf(isTooLong ? { ...reply, body: '' } : reply)).catch(() => {
    throw unavailable('No mail program could be opened. Copy the reply instead.');
  });
  return isTooLong;
}
