import { spawnSync } from 'node:child_process';
import { on } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createInterface, type Interface } from 'node:readline';
import { messageOf } from '../../shared/basics/errors';
import { plural } from '../../shared/basics/format';
import { describeQuestion, type PageCapture, type Question, type Scope } from '../../shared/visits/visits';
import type { App } from '../app/app';
import type { StartOptions } from '../app/visits';
import { writeFiles } from './files';
import { addCommand, wholeNumber, type CliCommand } from './options';
import { note, onStopSignal, output, plain, plainLines, print, printJson, show } from './terminal';
import { describeLog } from './visit-log-commands';

export function addBrowsingCommands(program: CliCommand): void {
  const visit = 'open pages in a real browser that identifies itself and obeys the rules of each site';
  withVisitOptions(addCommand(program, 'visit <urls...>', visit)).appAction(runVisit);

  const browser = 'start a governed browser for Playwright, Puppeteer or any other DevTools client';
  withVisitOptions(addCommand(program, 'browser', browser)).appAction(runBrowser);
}

async function runVisit({ visits }: App, urls: string[], options: VisitFlags): Promise<void> {
  const { out } = options;
  const stopped = new Promise<void>((resolve) => onStopSignal(resolve));
  const { id, pages, done } = await visits.start({ urls, ...visitOptionsOf(options) });
  void stopped.then(() => visits.stop(id));
  const log = await done;
  const files = out ? pages.flatMap((page, index) => savePage(out, page, index)) : [];
  const origins = visits.live(id)?.budgets ?? [];
  for (const { url, withheld } of pages) if (withheld) note(plain(`${url}: ${withheld}`));
  if (output.isJson)
    return printJson({
      id,
      state: log.state,
      reason: log.reason,
      audit: log.chain.map(({ entry }) => entry),
      origins,
      files,
      pages: pages.map(({ url, addresses, withheld }) => ({ url, addresses, withheld })),
    });
  const offers = origins.flatMap(({ origin, feedback, authEndpoint }) => [
    feedback && `${origin} takes feedback at ${feedback}`,
    authEndpoint && `${origin} authorises agents at ${authEndpoint}`,
  ]);
  const contacts = pages.map(
    ({ url, addresses }) => addresses.length > 0 && `${url} links to ${addresses.join(', ')}`,
  );
  // What may not be saved can still be read.
  for (const { url, text, isOnlyShown } of pages) if (isOnlyShown) print(plainLines(`${url}\n\n${text}\n`));
  const remarks = [...contacts, ...offers, ...files].flatMap((line) => (line ? plain(line) : []));
  print([describeLog(log), ...remarks].join('\n'));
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
  show({ cdpUrl }, () => cdpUrl);
  const { state, reason, chain } = await browser.done.finally(() => clearInterval(watch));
  const logged = plural(chain.length, 'entry', 'entries');
  note(
    plain(
      `Visit ${id}: ${state}. ${reason ? `${reason} ` : ''}Its log is sealed, with ${logged}: canvass visits log ${id}`,
    ),
  );
}

/** What `visit` and `browser` both take. */
interface VisitFlags {
  out?: string;
  scope: Scope;
  approve?: string[];
  expect?: number;
  textOnly?: boolean;
}

function withVisitOptions(command: CliCommand): CliCommand {
  return command
    .option('--out <dir>', "save each page's text and screenshot there")
    .option('--text-only', 'skip images, fonts and media, which is faster and lighter on the site')
    .choice(
      '--scope <scope>',
      'act allows requests that change something, after you confirm each one',
      ['read', 'act'],
      'read',
    )
    .option(
      '--approve <template...>',
      'requests that need no confirmation, such as "POST https://example.org/search*"',
    )
    .option(
      '--expect <n>',
      'how many requests you expect an origin to get, for when consent is asked',
      wholeNumber(1),
    )
    .networkOptions();
}

function visitOptionsOf({ scope, approve, expect, textOnly }: VisitFlags): StartOptions {
  const ask = process.stdin.isTTY ? askAtTerminal : undefined;
  return { scopes: [scope], templates: approve, expectedRequests: expect, textOnly, ask };
}

/** Returns the paths that it wrote. `index` counts from 0. */
function savePage(folder: string, page: PageCapture, index: number): string[] {
  const { url, text, screenshot, addresses, isOnlyShown } = page;
  if (text === null || isOnlyShown) return [];
  const stem = `${index + 1}-${new URL(url).hostname}`;
  return writeFiles(folder, {
    [`${stem}.txt`]: [text, ...addresses.map((address) => `mailto:${address}`)].join('\n'),
    ...(screenshot !== null && { [`${stem}.png`]: Buffer.from(screenshot, 'base64') }),
  });
}

let typed: Interface | undefined;

/** A job that reads the terminal from the background is stopped. Without `ps`, as on Windows, it is taken to be in front. */
function isInBackground(): boolean {
  const { status, stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], {
    encoding: 'utf8',
  });
  return status === 0 && !stdout.includes('+');
}

/** Null if the terminal cannot answer, or the question is withdrawn. */
async function askAtTerminal(question: Question, withdrawn: AbortSignal): Promise<boolean | null> {
  if (process.stdin.readableEnded || isInBackground()) return null;
  // Left in its usual mode, the terminal still turns Ctrl-C into a signal.
  const lines = (typed ??= createInterface({ input: process.stdin, terminal: false }));
  lines.resume();
  const body = question.kind === 'action' ? `\n${question.body}` : '';
  process.stderr.write(`${plainLines(describeQuestion(question) + body)}\n[y/N] `);
  try {
    for await (const [line] of on(lines, 'line', { signal: withdrawn, close: ['close'] })) {
      lines.pause();
      return /^y(es)?$/i.test(String(line).trim());
    }
  } catch (error) {
    if (!withdrawn.aborted) throw error;
  }
  // Reading goes on, so that a late answer is dropped, and not taken for the next question's.
  note('\nThat question is no longer open here.');
  return null;
}
