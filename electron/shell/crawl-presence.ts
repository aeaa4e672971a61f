import type { BrowserWindow, Notification } from 'electron';
import type { ShellCommand } from '../../shared/api/console';
import { cardCount, type CrawlSummary } from '../../shared/crawls/crawls';
import { plural } from '../../shared/basics/format';
import type { Host, Workspace } from '../api/host';
import type { Electron } from './electron';

/** How a crawl shows outside the window: the taskbar, a notification, and staying awake. */
export function attendCrawls(
  electron: Electron,
  host: Host,
  window: () => BrowserWindow | null,
  send: (command: ShellCommand) => void,
): void {
  const { powerSaveBlocker } = electron;
  let blocker: number | null = null;
  /** Held, or it could be collected before it is clicked. */
  let notification: Notification | undefined;

  function reflect(): void {
    const crawl = host.workspaces.map(({ monitor }) => monitor.snapshot.running).find(Boolean);
    window()?.setProgressBar(crawl ? (crawl.checked + crawl.unprocessed) / crawl.listed : -1);
    if (crawl) blocker ??= powerSaveBlocker.start('prevent-app-suspension');
    else if (blocker !== null) {
      powerSaveBlocker.stop(blocker);
      blocker = null;
    }
  }

  function announce({ id, state, checked, totals }: CrawlSummary): void {
    if (state !== 'finished' || !electron.Notification.isSupported()) return;
    notification = new electron.Notification({
      title: `Crawl ${id} has finished`,
      body: `${plural(cardCount(totals), 'card')} among ${plural(checked, 'domain')}.`,
    });
    notification.on('click', () => send({ kind: 'go', route: `crawls/${id}` }));
    notification.show();
  }

  const attend = ({ monitor }: Workspace): void => void monitor.on('change', reflect).on('ended', announce);
  host.workspaces.forEach(attend);
  host.on('opened', attend);
  pauseForSleep(electron, host);
}

/** Closing the lid pauses a crawl, and opening it takes the crawl up again. */
function pauseForSleep({ powerMonitor }: Electron, host: Host): void {
  const suspended = new Map<Workspace, Promise<CrawlSummary>>();
  powerMonitor.on('suspend', () => {
    for (const workspace of host.workspaces) {
      const { crawls } = workspace.app;
      const { running } = crawls;
      if (!running) continue;
      // One that the user was pausing stays paused.
      if (!running.isPausing) suspended.set(workspace, running.done);
      crawls.pause(running.id, 'suspend');
    }
  });
  powerMonitor.on('resume', () => {
    for (const [{ app }, paused] of suspended) {
      paused
        .then(async ({ id, state }) => state === 'paused' && (await app.crawls.resume(id)))
        .catch((error: unknown) => console.error('The crawl stays paused after the sleep:', error));
    }
    suspended.clear();
  });
}
