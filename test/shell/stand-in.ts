import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';

/** Like Electron's MessagePortMain, and unlike Node's own ports, it delivers nothing until it is started. */
export class MainPort extends EventEmitter {
  closed = false;
  constructor(private readonly port) {
    super();
  }
  start() {
    this.port.on('message', (data) => this.emit('message', { data })).on('close', () => this.emit('close'));
  }
  postMessage(data) {
    this.port.postMessage(data);
  }
  close() {
    this.closed = true;
    this.port.close();
  }
}

/** As much of Electron as the shell uses. It throws where the real one would, for a call on the wrong side of `ready`. */
export function standInForElectron(appData, { isFirstInstance = true } = {}) {
  const seen = {
    windows: [],
    notifications: [],
    schemes: [],
    handlers: {},
    menu: [],
    blockers: new Set(),
    hasQuit: false,
    paths: { appData, userData: join(appData, 'Canvass') },
    lockedProfile: null,
    permissions: {},
  };
  let isReady = false;
  let refusal = null;
  let markReady;
  const ready = new Promise((resolve) => (markReady = resolve));
  const afterReady =
    (call) =>
    (...args) => {
      if (!isReady) throw new Error('This cannot be used before the app is ready.');
      return call(...args);
    };

  const app = Object.assign(new EventEmitter(), {
    requestSingleInstanceLock: () => ((seen.lockedProfile = seen.paths.userData), isFirstInstance),
    whenReady: () => ready,
    getPath: (name) => seen.paths[name],
    setPath(name, path) {
      if (isReady || !existsSync(path))
        throw new Error('A path is set before the app is ready, to a folder that exists.');
      seen.paths[name] = path;
    },
    setAppUserModelId: vi.fn(),
    setAboutPanelOptions: vi.fn(),
    exit: vi.fn(),
    relaunch: vi.fn(),
    quit() {
      let isPrevented = false;
      app.emit('before-quit', { preventDefault: () => (isPrevented = true) });
      // Electron runs the microtasks before it records a refusal, which undoes any `quit` among them.
      if (isPrevented && !refusal) refusal = setImmediate(() => (refusal = null));
      if (refusal) return;
      for (const window of seen.windows) window.emit('close');
      seen.hasQuit = true;
    },
  });

  class BrowserWindow extends EventEmitter {
    webContents = Object.assign(new EventEmitter(), {
      setWindowOpenHandler: (handler) => (this.onOpen = handler),
    });
    setProgressBar = vi.fn();
    focus = vi.fn();
    isMinimized = () => false;
    isMaximized = () => false;
    getNormalBounds = () => ({ x: 10, y: 20, width: 1111, height: 777 });
    constructor(readonly options) {
      super();
      afterReady(() => seen.windows.push(this))();
      app.emit('browser-window-created', {}, this);
      app.emit('web-contents-created', {}, this.webContents);
    }
    async loadURL(url) {
      this.url = url;
      this.firstResponse = await seen.handlers[new URL(url).protocol.slice(0, -1)]({ url });
    }
  }

  class Notification extends EventEmitter {
    static isSupported = () => true;
    constructor(readonly options) {
      super();
    }
    show = () => seen.notifications.push(this);
  }

  const power = new EventEmitter();
  const electron = {
    app,
    BrowserWindow,
    Notification,
    protocol: {
      registerSchemesAsPrivileged(schemes) {
        if (isReady || seen.schemes.length > 0)
          throw new Error('Schemes are registered once, before the app is ready.');
        seen.schemes = schemes;
      },
      handle: afterReady((scheme, handler) => (seen.handlers[scheme] = handler)),
    },
    ipcMain: new EventEmitter(),
    session: {
      defaultSession: Object.assign(new EventEmitter(), {
        setSpellCheckerLanguages: vi.fn(),
        setPermissionRequestHandler: afterReady((handler) => (seen.permissions.request = handler)),
        setPermissionCheckHandler: afterReady((handler) => (seen.permissions.check = handler)),
      }),
    },
    clipboard: { writeText: vi.fn() },
    dialog: {
      showErrorBox: vi.fn(),
      showMessageBox: vi.fn(),
      showOpenDialog: async () => ({ filePaths: ['/chosen'] }),
    },
    shell: { openExternal: vi.fn(async () => {}), showItemInFolder: vi.fn() },
    nativeTheme: {},
    screen: { getAllDisplays: afterReady(() => [{ workArea: { x: 0, y: 0, width: 1920, height: 1080 } }]) },
    Menu: {
      buildFromTemplate: (template) => template,
      setApplicationMenu: afterReady((menu) => (seen.menu = menu)),
    },
    powerMonitor: { on: afterReady((name, listener) => power.on(name, listener)) },
    powerSaveBlocker: { start: () => (seen.blockers.add(7), 7), stop: (id) => seen.blockers.delete(id) },
  };
  return {
    electron,
    seen,
    power,
    async becomeReady() {
      isReady = true;
      app.emit('session-created', electron.session.defaultSession);
      markReady();
      await new Promise(setImmediate);
    },
  };
}
