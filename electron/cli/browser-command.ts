import { mkdirSync } from 'node:fs';
import { messageOf } from '../../shared/basics/errors';
import { plural } from '../../shared/basics/format';
import type { PageCapture } from '../../shared/visits/visits';
import type { App } from '../app/app';
import { addCommand, show, type CliCommand } from './options';
import { onStopSignal } from './stop-signals';
import { note, plain } from './terminal';
import { savePage, visitOptionsOf, withVisitOptions, type VisitFlags } from './visit-options';

export function addBrowserCommand(program: CliCommand): void {
  const description = 'start a governed browser for Playwright, Puppeteer or any other DevTools client';
  withVisitOptions(addCommand(program, 'browser', description)).appAction(runBrowser);
}

function saverInto(folder: string): (page: PageCapture) => void {
  mkdirSync(folder, { recursive: true });
  let count = 0;
  return (page) => {
    if (page.withheld) note(plain(`${page.url}: ${page.withheld}`));
    try {
      savePage(folder, page, count++);
    } catch (error) {
      note(plain(`${page.url} could not be saved: ${messageOf(error)}`));
    }
  };
}

async function runBrowser({ visits }: App, options: VisitFlags): Promise<void> {
  const stopped = new Promise<void>((resolve) => onStopSignal(resolve));
  const browser = await visits.openBrowser(
    visitOptionsOf(options),
    options.out ? saverInto(options.out) : undefined,
  );
  const { id, cdpUrl } = browser;
  const watch = setInterval(() => {
    const reason = browser.haltedBecause();
    if (reason === null) return;
    clearInterval(watch);
    note(plain(`The visit is halted, so every request is now refused. ${reason}`));
  }, 500);
  void stopped.then(() => {
    note('Stopping…');
    browser.close();
  });
  note(
    'The browser is at this address. Anyone who has it can browse in your name, so do not share it. Press Ctrl-C to stop.',
  );
  show(options, { cdpUrl }, () => cdpUrl);
  const { state, reason, chain } = await browser.done.finally(() => clearInterval(watch));
  const logged = plural(chain.length, 'entry', 'entries');
  note(
    plain(
      `Visit ${id}: ${state}. ${reason ? `${reason} ` : ''}Its log is sealed, with ${logged}: canvass visits log ${id}`,
    ),
  );
}
