import { createInterface } from 'node:readline/promises';
import { Option } from 'commander';
import { describeQuestion } from '../../shared/visits/visit-text';
import type { PageCapture, Question, Scope } from '../../shared/visits/visits';
import type { App } from '../app/app';
import { describeLog } from './audit-log-view';
import { writeFiles } from './files';
import { addCommand, wholeNumber, type CliCommand, type CommonOptions } from './options';
import { onStopSignal } from './stop-signals';
import { note, plain, plainLines, print, printJson } from './terminal';

interface VisitFlags extends CommonOptions {
  out?: string;
  scope: Scope;
  approve?: string[];
  expect?: number;
}

export function addVisitCommand(program: CliCommand): void {
  addCommand(
    program,
    'visit <urls...>',
    'open pages in a real browser that identifies itself and obeys the rules of each site',
  )
    .option('--out <dir>', "save each page's text and screenshot there")
    .addOption(
      new Option('--scope <scope>', 'act allows requests that change something, after you confirm each one')
        .choices(['read', 'act'])
        .default('read'),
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
    .networkOptions()
    .appAction(runVisit);
}

async function askAtTerminal(question: Question): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const body = question.kind === 'action' ? `\n${question.body}` : '';
  return terminal
    .question(`${plainLines(describeQuestion(question) + body)}\n[y/N] `)
    .then((said) => /^y(es)?$/i.test(said.trim()))
    .finally(() => terminal.close());
}

function filesOf(pages: readonly PageCapture[]): Record<string, string | Uint8Array> {
  return Object.fromEntries(
    pages.flatMap(
      ({ url, text, screenshot, addresses, isOnlyShown }, index): [string, string | Uint8Array][] => {
        const stem = `${index + 1}-${new URL(url).hostname}`;
        return text === null || screenshot === null || isOnlyShown
          ? []
          : [
              [`${stem}.txt`, [text, ...addresses.map((address) => `mailto:${address}`)].join('\n')],
              [`${stem}.png`, Buffer.from(screenshot, 'base64')],
            ];
      },
    ),
  );
}

async function runVisit({ visits }: App, urls: string[], options: VisitFlags): Promise<void> {
  const visit = {
    urls,
    scopes: [options.scope],
    templates: options.approve ?? [],
    expectedRequests: options.expect,
    ask: process.stdin.isTTY ? askAtTerminal : undefined,
  };
  const { id, pages, done } = await visits.start(visit);
  onStopSignal(() => void visits.stop(id));
  const log = await done;
  const files = options.out ? writeFiles(options.out, filesOf(pages)) : [];
  const origins = visits.live(id)?.budgets ?? [];
  for (const { url, withheld } of pages) if (withheld) note(plain(`${url}: ${withheld}`));
  if (options.json)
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
  print(
    [
      describeLog(log),
      ...[...contacts, ...offers, ...files].flatMap((line) => (line ? plain(line) : [])),
    ].join('\n'),
  );
}
