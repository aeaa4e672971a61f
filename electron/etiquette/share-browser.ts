import type { PageCapture, VisitLog } from '../../shared/visits/visits';
import { openGateway } from './browser/gateway';
import { capturePage } from './capture';
import type { OpenVisit } from './open-visit';

export interface SharedBrowser {
  id: number;
  cdpUrl: string;
  /** Resolves with the sealed log once the browser has gone, whoever closed it. */
  done: Promise<VisitLog>;
  /** Why it refuses every request from now on, if it does. */
  haltedBecause: () => string | null;
  close: () => void;
}

/** Hands the visit's browser to DevTools clients. */
export async function shareBrowser(visit: OpenVisit): Promise<SharedBrowser> {
  const { id, browser, proxy, governor } = visit;
  const gateway = await openGateway(browser.session, proxy);
  const done = browser.exited.then(() => {
    gateway.close();
    return visit.end();
  });
  return {
    id,
    cdpUrl: gateway.url,
    done,
    haltedBecause: () => (visit.isEnding() ? null : governor.haltedBecause),
    close: () => void visit.end().catch(() => undefined),
  };
}

/** Makes the browser as clients expect to find one. `onPage` is given each page that stays for long enough to be read. */
export async function prepareForAnyAgent(
  { tabs }: OpenVisit,
  onPage?: (page: PageCapture) => void,
): Promise<void> {
  await tabs.create();
  if (!onPage) return;
  tabs.on('loaded', (tab) => {
    if (tab.shown.get(tab.id)?.source?.kind === 'answered')
      capturePage(tab, 'keeping').then(onPage, () => undefined);
  });
}
