import type { Host } from '../api/host';
import type { Electron } from './electron';

/** Three steps of five seconds, with their pacing. After that a crawl is left as a crash would leave it. */
const QUIT_DEADLINE_MS = 25_000;

/**
 * Electron awaits no listener, so quitting is put off until the crawl has paused. Call it before a window is made.
 * What it returns says whether quitting has begun.
 */
export function drainBeforeQuit({ app, powerMonitor }: Electron, host: Host): () => boolean {
  let stage: 'open' | 'draining' | 'drained' = 'open';
  app.on('before-quit', (event) => {
    if (stage === 'drained') return;
    event.preventDefault();
    if (stage === 'draining') return;
    stage = 'draining';
    const deadline = new Promise((resolve) => setTimeout(resolve, QUIT_DEADLINE_MS).unref());
    // A microtask would run inside this `quit`, whose refusal would then overrule the next.
    void Promise.race([host.close(), deadline]).finally(() => setImmediate(quitForGood));
  });

  function quitForGood(): void {
    stage = 'drained';
    app.quit();
  }

  // A shutdown or a log-off sends no `before-quit` on Windows. It is held up only for a crawl, and continues when we exit.
  function holdUpForCrawl(event?: { preventDefault: () => void }): void {
    if (!host.workspaces.some((workspace) => workspace.app.crawls.running)) return;
    event?.preventDefault();
    app.quit();
  }
  app.on('browser-window-created', (_event, window) => {
    window.on('query-session-end', holdUpForCrawl);
    window.on('session-end', () => app.quit());
  });
  powerMonitor.on('shutdown', holdUpForCrawl);
  return () => stage !== 'open';
}
