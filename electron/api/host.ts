import { EventEmitter } from 'node:events';
import { isAbsolute } from 'node:path';
import type { ShellCommand, Theme, WorkspaceName } from '../../shared/console';
import { Problem } from '../../shared/errors';
import type { PreparedList } from '../../shared/lists';
import type { NetworkSettings } from '../../shared/settings';
import type { ProbeResult } from '../../shared/trace';
import { openDemo, type Demo } from '../demo/demo';
import { openServices, type Services } from '../services';
import { defaultDataDir, setDefaultDataDir } from '../store/data-folder';
import { Monitor } from './monitor';
import { Shelf } from './shelf';

/** What only the desktop shell can do. */
export interface Desktop {
  choosePath: (kind: 'file' | 'folder') => Promise<string | null>;
  reveal: (path: string) => void;
  composeMail: (mailto: string) => Promise<void>;
  applyTheme: (theme: Theme) => void;
}

export interface Workspace {
  services: Services;
  monitor: Monitor;
  demo: Demo | null;
  previews: Shelf<PreparedList>;
  probeRuns: Shelf<ProbeResult>;
}

export interface HostOptions {
  /** Without one, the shared default is used, and a move in Settings changes that default. */
  dataDir?: string;
  pinned?: Partial<NetworkSettings>;
  desktop?: Desktop;
}

/** All that stands behind the console, whichever transport reaches it. */
export class Host extends EventEmitter<{ opened: [Workspace]; command: [ShellCommand] }> {
  own: Workspace;
  private demo: Promise<Workspace> | null = null;
  private readonly open = new Set<Workspace>();

  constructor(readonly options: HostOptions) {
    super();
    this.setMaxListeners(0);
    this.own = this.adopt(openServices(options.dataDir ?? defaultDataDir(), options.pinned), null);
  }

  get desktop(): Desktop {
    if (!this.options.desktop) throw new Problem('unavailable', 'Only the desktop app can do that.');
    return this.options.desktop;
  }

  get workspaces(): Workspace[] {
    return [...this.open];
  }

  async workspace(name: WorkspaceName): Promise<Workspace> {
    if (name === 'own') return this.own;
    this.demo ??= openDemo(this.own.services.folder.root).then(
      (demo) => this.adopt(demo.services, demo),
      (error: unknown) => {
        this.demo = null;
        throw error;
      },
    );
    return this.demo;
  }

  /** Works on another data folder from now on. Nothing is moved or copied. */
  async switchTo(dataDir: string): Promise<void> {
    if (!isAbsolute(dataDir)) throw new Problem('bad-input', 'Give the whole path of the folder.');
    if (this.workspaces.some(({ services }) => services.crawls.running))
      throw new Problem('busy', 'Pause the running crawl first.');
    const services = openServices(dataDir, this.options.pinned);
    if (!this.options.dataDir && !process.env.CANVASS_DATA_DIR) setDefaultDataDir(services.folder.root);
    const old = this.workspaces;
    this.own = this.adopt(services, null);
    this.demo = null;
    await this.closeAll(old);
  }

  /** Pauses any crawl of this process, and waits until it is written. */
  async close(): Promise<void> {
    await Promise.allSettled([this.demo]);
    await this.closeAll(this.workspaces);
  }

  private adopt(services: Services, demo: Demo | null): Workspace {
    const workspace = {
      services,
      demo,
      monitor: new Monitor(services),
      previews: new Shelf<PreparedList>('The preview is out of date. Read the list again.'),
      probeRuns: new Shelf<ProbeResult>('That probe is no longer in memory. Run it again.'),
    };
    this.open.add(workspace);
    this.emit('opened', workspace);
    return workspace;
  }

  private async closeAll(workspaces: readonly Workspace[]): Promise<void> {
    await Promise.all(
      workspaces.map((workspace) => {
        this.open.delete(workspace);
        workspace.monitor.close();
        return (workspace.demo ?? workspace.services).close();
      }),
    );
  }
}
