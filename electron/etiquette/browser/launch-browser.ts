import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { codeOf, unavailable } from '../../../shared/basics/errors';
import { deletePath } from '../../base/files';
import type { BrowserProxy } from './browser-proxy';
import { DevToolsPipe, DevToolsSession } from './devtools';
import { folderSharedWith } from './find-browser';

const PROFILE_NAME = /^canvass-browser-(\d+)-\w{6}$/;
const BLOCK_ALL_DOWNLOADS = 3;

/** Every user can read a command line, so the proxy's secret name goes into the private profile. */
function makeProfile(parent: string, proxy: BrowserProxy | undefined): string {
  mkdirSync(parent, { recursive: true });
  deleteOrphans(parent);
  const profile = mkdtempSync(join(parent, `canvass-browser-${process.pid}-`));
  const { proxyServer, proxyBypassList } = proxy?.forContext ?? {};
  const preferences = {
    proxy: proxy && { mode: 'fixed_servers', server: proxyServer, bypass_list: proxyBypassList },
    // The browser's viewer would pass for a page with no text.
    plugins: { always_open_pdf_externally: true },
    // All are refused, unless a client names a folder. Were one to get through, it would go with the profile.
    download_restrictions: BLOCK_ALL_DOWNLOADS,
    download: { default_directory: join(profile, 'downloads') },
  };
  mkdirSync(join(profile, 'Default'));
  writeFileSync(join(profile, 'Default', 'Preferences'), JSON.stringify(preferences));
  return profile;
}

function deleteProfile(profile: string): void {
  try {
    deletePath(profile);
  } catch {
    // It is another user's, or Windows still holds a file. A later visit tries again.
  }
}

/** A process that was killed leaves its profile, with any cookies. */
function deleteOrphans(parent: string): void {
  for (const name of readdirSync(parent)) {
    const owner = PROFILE_NAME.exec(name)?.[1];
    if (owner && hasEnded(Number(owner))) deleteProfile(join(parent, name));
  }
}

function hasEnded(processId: number): boolean {
  try {
    return !process.kill(processId, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

const START_MS = 120_000;
const CLOSE_MS = 5_000;

/** Closes the ways out that need no host name. */
const CONFINEMENT = [
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];

/** The browser sends nothing of its own accord, and asks nothing of the user. */
const QUIET = [
  '--disable-auto-reload',
  // A page that is kept for the Back button goes on loading for a minute.
  '--disable-back-forward-cache',
  '--disable-background-networking',
  '--disable-breakpad',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-domain-reliability',
  '--disable-edgeupdater',
  '--disable-extensions',
  '--disable-features=AutofillServerCommunication,HttpsUpgrades,MediaRouter,OptimizationHints,Translate',
  '--disable-field-trial-config',
  '--disable-search-engine-choice-screen',
  '--disable-sync',
  '--disable-updater-scheduler',
  '--metrics-recording-only',
  '--no-default-browser-check',
  '--no-first-run',
  '--no-service-autorun',
  '--no-startup-window',
  '--password-store=basic',
  '--use-mock-keychain',
];

/** Every tab works as if it were in front, also in a container with little shared memory. */
const AUTOMATION = [
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-dev-shm-usage',
  '--disable-hang-monitor',
  '--disable-ipc-flooding-protection',
  '--disable-popup-blocking',
  '--disable-renderer-backgrounding',
  // Edge would otherwise start itself again, without the pipes.
  '--edge-skip-compat-layer-relaunch',
  '--enable-automation',
  '--window-size=1280,720',
];

export interface RunningBrowser {
  session: DevToolsSession;
  /** Its own, with no override, so that its client hints stay true. */
  userAgent: string;
  /** Resolves once it has gone, with whether it closed in good order. */
  exited: Promise<boolean>;
  close: () => Promise<void>;
}

export interface LaunchOptions {
  headless: boolean;
  /** Without this, only the contexts that are given the proxy reach anything. */
  usesDefaultContext: boolean;
}

/** Starts a browser that can connect to nothing but the proxy, with a profile that is deleted afterwards. */
export async function launchBrowser(
  program: string,
  proxy: BrowserProxy,
  { headless, usesDefaultContext }: LaunchOptions,
): Promise<RunningBrowser> {
  const profile = makeProfile(folderSharedWith(program), usesDefaultContext ? proxy : undefined);
  const flags = [
    ...CONFINEMENT,
    ...QUIET,
    ...AUTOMATION,
    ...proxy.flags,
    ...(headless ? ['--headless', '--hide-scrollbars', '--mute-audio'] : []),
    // It opens strangers' pages, but Chromium cannot sandbox itself as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${profile}`,
    '--remote-debugging-pipe',
  ];
  // In a process group of its own, a Ctrl-C reaches only Canvass. The browser ends when its pipe closes.
  const child = spawn(program, flags, {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
  });
  let complaint = '';
  child.stderr?.on('data', (text) => (complaint = (complaint + String(text)).slice(-2_000)));

  function destroy(): void {
    process.off('exit', destroy);
    child.kill('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
    deleteProfile(profile);
  }
  process.on('exit', destroy);
  const exited = new Promise<boolean>((resolve) => {
    child.on('exit', (code) => resolve(code === 0));
    child.on('error', ({ message }) => {
      complaint = message;
      resolve(false);
    });
  }).finally(destroy);
  const killAfter = (ms: number): NodeJS.Timeout => setTimeout(() => child.kill('SIGKILL'), ms).unref();

  const session = new DevToolsSession(
    new DevToolsPipe(child.stdio[3] as Writable, child.stdio[4] as Readable),
  );
  const impatience = killAfter(START_MS);
  const version = await session.send('Browser.getVersion').catch(() => null);
  if (!version) {
    await exited;
    const cause = complaint.trim().split('\n').at(-1);
    throw unavailable(`The browser at ${program} did not start${cause ? `: ${cause}` : '.'}`);
  }
  clearTimeout(impatience);
  return {
    session,
    userAgent: version.userAgent,
    exited,
    close: async () => {
      session.tell('Browser.close');
      killAfter(CLOSE_MS);
      await exited;
    },
  };
}
