import type { CrawlSummary, RecentDomain, ThroughputPoint } from '../crawls/crawls';
import type { RemovalProgress } from '../settings/backups';
import type { Identity, MissingKey, NetworkSettings } from '../settings/settings';
import type { OpenQuestion } from '../visits/visits';

/** Sent with every call. The demo works on data of its own. */
export const WORKSPACE_HEADER = 'x-canvass-workspace';
export type WorkspaceName = 'own' | 'demo';

/** The name of the message that carries the page's port to Electron's main process. */
export const PORT_CHANNEL = 'canvass:port';

/** Of any one-line text that the API takes. */
export const MAX_LINE_LENGTH = 2_000;

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export const SCREENS = ['crawls', 'cards', 'probe', 'desk', 'reports', 'visits', 'settings'] as const;
export type Screen = (typeof SCREENS)[number];

export function screenTitle(screen: Screen): string {
  return screen === 'desk' ? 'Support' : screen.charAt(0).toUpperCase() + screen.slice(1);
}

/** What a native menu or a notification asks of the page. */
export type ShellCommand = { kind: 'go'; route: string } | { kind: 'palette' };

/** What goes along to another data folder. The essentials are the opt-outs, the removals and the identity. */
export const FOLDER_CONTENTS = ['essentials', 'nothing'] as const;
export type FolderContents = (typeof FOLDER_CONTENTS)[number];

export interface AppInfo {
  version: string;
  runtime: string;
  isDesktop: boolean;
  dataDir: string;
  /** What will choose the folder again at the next start, whatever is chosen in Settings. */
  dataDirGivenBy: '--data-dir' | 'CANVASS_DATA_DIR' | null;
  identity: Identity | null;
  missingKeys: MissingKey[];
  network: NetworkSettings;
  /** Settings that the command line or the demo fixes, so that the saved ones do not apply. */
  pinned: (keyof NetworkSettings)[];
  theme: Theme;
  hasCrawls: boolean;
  examples: { domain: string; label: string }[];
}

export interface LiveSnapshot {
  running: CrawlSummary | null;
  /** The latest crawl, if it waits to be resumed. */
  paused: CrawlSummary | null;
  /** Of the crawl that is running, or that last ran while the console was open. */
  throughput: { crawlId: number; points: ThroughputPoint[] } | null;
  /** Null unless this process runs the crawl. */
  recent: RecentDomain[] | null;
  /** What this process's visits wait to be told. */
  questions: OpenQuestion[];
  /** Changes with those, and when a crawl starts or stops or the opt-out list or a setting changes in any process. */
  revision: string;
  /** It rises with each removal, in any process. What is in memory may then be a removed site's. */
  removals: number;
  removalProgress: RemovalProgress | null;
  overdueCases: number;
  /** Why the last crawl of this process ended early. */
  failure: string | null;
}

export const IDLE_SNAPSHOT: LiveSnapshot = {
  running: null,
  paused: null,
  throughput: null,
  recent: null,
  questions: [],
  revision: '',
  removals: 0,
  removalProgress: null,
  overdueCases: 0,
  failure: null,
};
