import type { MenuItemConstructorOptions } from 'electron';
import { SCREENS, screenTitle, type ShellCommand } from '../../shared/api/console';
import type { Host } from '../api/host';
import { VERSION } from '../base/package-info';
import type { Electron } from './electron';

export function installMenu(
  { Menu, app, shell }: Electron,
  host: Host,
  send: (command: ShellCommand) => void,
): void {
  const isMac = process.platform === 'darwin';
  const go = (label: string, accelerator: string, route: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => send({ kind: 'go', route }),
  });
  const separator: MenuItemConstructorOptions = { type: 'separator' };

  // Linux has no defaults for it.
  app.setAboutPanelOptions({ applicationName: 'Canvass', applicationVersion: VERSION });
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      {
        label: '&File',
        submenu: [
          go('New Crawl…', 'CmdOrCtrl+N', 'crawls/new'),
          go('Probe a Domain…', 'CmdOrCtrl+L', 'probe'),
          separator,
          { label: 'Show Data Folder', click: () => shell.showItemInFolder(host.own.app.folder.root) },
          go('Settings', 'CmdOrCtrl+,', 'settings'),
          separator,
          { role: isMac ? 'close' : 'quit' },
        ],
      },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          { label: 'Command Palette…', accelerator: 'CmdOrCtrl+K', click: () => send({ kind: 'palette' }) },
          separator,
          ...SCREENS.map((screen, index) => go(screenTitle(screen), `CmdOrCtrl+${index + 1}`, screen)),
          separator,
          ...(['resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen', 'reload'] as const).map((role) => ({
            role,
          })),
          ...(app.isPackaged ? [] : [{ role: 'toggleDevTools' } as const]),
        ],
      },
      { role: 'windowMenu' },
      { role: 'help', submenu: [{ role: 'about' }] },
    ]),
  );
}
