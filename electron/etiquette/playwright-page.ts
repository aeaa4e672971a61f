import { chromium, type Page } from 'playwright-core';
import { badInput, unavailable } from '../../shared/basics/errors';
import type { PageCapture } from '../../shared/visits/visits';
import { capturePage } from './capture';
import { REFUSAL_HEADER } from './interceptor';
import type { OpenVisit } from './open-visit';
import { shareBrowser } from './share-browser';

export interface PlaywrightPage {
  page: Page;
  capture: (tab?: Page) => Promise<PageCapture>;
  end: OpenVisit['end'];
}

/** The tab shows why, but a script that went on would take that for the site's page. */
function failOnRefusal(page: Page): void {
  const goto = page.goto.bind(page);
  page.goto = async (url, options) => {
    const response = await goto(url, options);
    if (response?.headers()[REFUSAL_HEADER]) throw unavailable((await response.text()).trim());
    return response;
  };
}

/** Drives the visit's browser with Playwright, as any other client would. */
export async function openPlaywrightPage(visit: OpenVisit): Promise<PlaywrightPage> {
  const { cdpUrl, done } = await shareBrowser(visit);
  // The caller learns of a failure when it ends the visit.
  done.catch(() => undefined);
  const browser = await chromium.connectOverCDP(cdpUrl);
  const context = await browser.newContext({
    // The browser never uses this proxy. It blocks `page.request`, which would send from this process, ungoverned.
    proxy: { server: `http://${new URL(cdpUrl).host}` },
    acceptDownloads: false,
  });
  // Pacing makes pages slow, so no navigation is timed.
  context.setDefaultNavigationTimeout(0);
  context.on('page', failOnRefusal);
  const firstPage = await context.newPage();

  async function capture(page = firstPage): Promise<PageCapture> {
    const session = await page.context().newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo').finally(() => session.detach());
    const tab = visit.tabs.open.get(targetInfo.targetId);
    if (!tab) throw badInput('That page is not a tab of this governed browser.');
    return capturePage(tab, 'keeping');
  }
  return { page: firstPage, capture, end: visit.end };
}
