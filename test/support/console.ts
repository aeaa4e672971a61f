import { AxeBuilder } from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../electron/etiquette/browser/find-browser';
import { startCli } from './cli';
import { until } from './world';

/** Left alone, Chromium calls its maker's update, account and autofill hosts. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: findBrowser(),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1'],
  });

export async function serve(onDone, dataDir, ...flags) {
  const server = startCli(dataDir, ['serve', ...flags], { limitMs: 900_000 });
  onDone(() => {
    server.child.kill('SIGKILL');
    return server.done;
  });
  await until(() => server.output.stdout.includes('\n') || server.child.exitCode !== null);
  return { ...server, url: server.output.stdout.trim() };
}

/** Everything that Canvass sends to the page arrives this much later, and in order, as on a busy machine. */
function delayAnswers(page, lagMs) {
  return page.routeWebSocket(/api/, (socket) =>
    socket.connectToServer().onMessage((message) => setTimeout(() => socket.send(message), lagMs)),
  );
}

/** The real console in a browser, through `canvass serve`. `faults` gathers page errors, CSP reports and requests to elsewhere. */
export async function openConsole(onDone, browser, dataDir, { route = '', lagMs = 0, ...options } = {}) {
  const server = await serve(onDone, dataDir);
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  onDone(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on(
    'request',
    (request) => request.url().includes(new URL(server.url).host) || faults.push(request.url()),
  );
  if (lagMs) await delayAnswers(page, lagMs);
  await page.goto(`${server.url}#/${route}`);

  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  return {
    page,
    server,
    faults,
    button,
    link: (name) => page.getByRole('link', { name, exact: true }),
    field: (label) => page.getByLabel(label, { exact: true }),
    see: (text) => page.getByText(text).first().waitFor(),
    /** Starts the crawl, whatever the system check says about the test's set-up. */
    startCrawl: async () => {
      const anyway = button('Start anyway');
      await button('Start crawl').click();
      await anyway
        .or(page.getByRole('heading', { name: /^Crawl \d/ }))
        .first()
        .waitFor();
      if (await anyway.isVisible()) await anyway.click();
    },
    /** Runs the first choice that the command palette offers for these words. */
    command: async (words) => {
      await page.getByRole('heading').first().waitFor();
      await page.keyboard.press('Control+k');
      await page.getByRole('combobox', { name: 'A command or a domain' }).waitFor();
      await page.keyboard.type(words);
      await page.keyboard.press('Enter');
    },
    /** Where an edition's page is shown. No script runs there, not even axe. */
    edition: page.frameLocator('iframe'),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    download: async (name) => {
      const [download] = await Promise.all([page.waitForEvent('download'), button(name).click()]);
      return download.path();
    },
    violations: async () => {
      return (await new AxeBuilder({ page }).exclude('iframe').analyze()).violations.map(
        ({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)} ${nodes[0].failureSummary}`,
      );
    },
  };
}
