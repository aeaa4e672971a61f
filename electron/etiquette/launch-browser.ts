import { chromium, type Browser, type Page } from 'playwright-core';
import type { BrowserProxy } from './browser-proxy';

export const RESOLVE_LOOPBACK_ONLY = '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1';

/** Closes the ways out that are not HTTP through the proxy. Playwright turns off the background traffic. */
const CONFINEMENT = [
  '--disable-quic',
  '--disable-auto-reload',
  RESOLVE_LOOPBACK_ONLY,
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-domain-reliability',
];

export interface GovernedBrowser {
  browser: Browser;
  page: Page;
  /** Its own, with no override, so that its client hints stay true. */
  userAgent: string;
}

export async function launchBrowser(
  executablePath: string,
  proxy: BrowserProxy,
  { headless, suffix }: { headless: boolean; suffix: string },
): Promise<GovernedBrowser> {
  const browser = await chromium.launch({
    executablePath,
    headless,
    // It opens strangers' pages. Chromium cannot sandbox itself as root.
    chromiumSandbox: process.getuid?.() !== 0,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    proxy: { server: proxy.deadEnd, bypass: '<-loopback>' },
    args: [...CONFINEMENT, `--ignore-certificate-errors-spki-list=${proxy.spkiHash}`],
  });
  // The context keeps nothing on the disk. Pacing makes pages slow, so no navigation is timed.
  const context = await browser.newContext({
    proxy: { server: proxy.server, bypass: '<-loopback>' },
    acceptDownloads: false,
  });
  context.setDefaultNavigationTimeout(0);
  const page = await context.newPage();
  const userAgent = await page.evaluate(() => navigator.userAgent);
  await context.addInitScript(showToScripts, `${userAgent} ${suffix}`);
  return { browser, page, userAgent };
}

/** Bot detection reads the user agent in the page, and must find what the publisher's server does. */
function showToScripts(userAgent: string): void {
  Object.defineProperty(Navigator.prototype, 'userAgent', { get: () => userAgent });
}
