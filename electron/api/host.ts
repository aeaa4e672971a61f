import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { AppInfo, FolderContents, ShellCommand, Theme, WorkspaceName } from '../../shared/api/console';
import { notFound, Problem, unavailable } from '../../shared/basics/errors';
import type { PreparedList } from '../../shared/crawls/lists';
import type { ReplyDraft } from '../../shared/desk/cases';
import type { ProbeResult } from '../../shared/probes/trace';
import { openApp, type App, type AppOptions } from '../app/app';
import { bringAlong, holdsData } from '../app/change-folder';
import { openDemo } from '../app/demo';
import { setDefaultDataDir } from '../store/data-folder';
import { Monitor } from './monitor';

const SIZE = 20;

/** The last few things shown to the user, held in memory so that a later call acts on exactly what was seen. */
class RecentResults<T> {
  private readonly items = new Map<string, T>();

  constructor(private readonly whenGone: string) {}

  put(item: T, id: string = randomUUID()): string {
    this.items.set(id, item);
    for (const old of [...this.items.keys()].slice(0, -SIZE)) this.items.delete(old);
    return id;
  }

  clear(): void {
    this.items.clear();
  }

  get(id: string): T {
    const item = this.items.get(id);
    if (item === undefined) throw notFound(this.whenGone);
    return item;
  }
}

/** What only the desktop shell can do. */
export interface Desktop {
  choosePath: (kind: 'file' | 'folder') => Promise<string | null>;
  reveal: (path: string) => void;
  /** True if the body is on the clipboard, and not in the new email. */
  composeMail: (reply: ReplyDraft) => Promise<boolean>;
  applyTheme: (theme: Theme) => void;
}

/** One data folder, with what the console holds in memory for it. */
export class Workspace {
  readonly monitor: Monitor;
  readonly previews = new RecentResults<PreparedList>('The preview is out of date. Read the list again.');
  readonly probeRuns = new RecentResults<ProbeResult>('That probe is no longer in memory. Run it again.');
  readonly undos = new RecentResults<() => void>('That can no longer be undone.');

  constructor(readonly app: App & Partial<Pick<AppInfo, 'examples'>>) {
    this.monitor = new Monitor(app).on('removed', () => {
      this.probeRuns.clear();
      this.undos.clear();
    });
  }
}

export interface HostOptions extends Pick<AppOptions, 'pinned'> {
  /** Without one, the shared default is used, and a switch in Settings changes that default. */
  dataDir?: string;
  desktop?: Desktop;
}

/** All that stands behind the console, whichever transport reaches it. */
export class Host extends EventEmitter<{ opened: [Workspace]; command: [ShellCommand] }> {
  own: Workspace;
  workspaces: readonly Workspace[] = [];
  private demo: Promise<Workspace> | null = null;

  constructor(readonly options: HostOptions) {
    super();
    this.setMaxListeners(0);
    this.own = this.adopt(openApp(options));
  }

  get desktop(): Desktop {
    if (!this.options.desktop) throw unavailable('Only the desktop app can do that.');
    return this.options.desktop;
  }

  get dataDirGivenBy(): AppInfo['dataDirGivenBy'] {
    return this.options.dataDir ? '--data-dir' : process.env.CANVASS_DATA_DIR ? 'CANVASS_DATA_DIR' : null;
  }

  async workspace(name: WorkspaceName): Promise<Workspace> {
    if (name === 'own') return this.own;
    this.demo ??= openDemo(this.own.app.folder.root).then(
      (demo) => this.adopt(demo),
      (error: unknown) => {
        this.demo = null;
        throw error;
      },
    );
    return this.demo;
  }

  /** Works on another data folder from now on. If anything fails, the current one stays in use. */
  async switchTo(dataDir: string, contents: FolderContents): Promise<void> {
    const from = this.own.app;
    holdsData(from, dataDir);
    if (this.workspaces.some(({ app }) => app.crawls.running))
      throw new Problem('busy', 'Pause the running crawl first.');
    const old = this.workspaces;
    const to = openApp({ ...this.options, dataDir });
    await bringAlong(contents, from, to).catch((error: Error) =>
      to.close().then(() => Promise.reject(error)),
    );
    if (!this.dataDirGivenBy) setDefaultDataDir(to.folder.root);
    this.own = this.adopt(to);
    this.demo = null;
    await this.closeAll(old);
  }

  /** Pauses any crawl of this process, and waits until it is written. */
  async close(): Promise<void> {
    await Promise.allSettled([this.demo]);
    await this.closeAll(this.workspaces);
  }

  private adopt(app: App): Workspace {
    const workspace = new Workspace(app);
    this.workspaces = [...this.workspaces, workspace];
    this.emit('opened', workspace);
    return workspace;
  }

  private async closeAll(closing: readonly Workspace[]): Promise<void> {
    this.workspaces = this.workspaces.filter((workspace) => !closing.includes(workspace));
    for (const { monitor } of closing) monitor.close();
    await Promise.all(closing.map(({ app }) => app.close()));
  }
}
