import { createInterface } from 'node:readline/promises';
import { Option, type Command } from 'commander';
import { Problem } from '../../shared/errors';
import { formatBytes, formatTime } from '../../shared/format';
import { objectIn, parseJson } from '../../shared/json';
import { describeQuestion, publisherReportText } from '../../shared/visit-text';
import type { PageCapture, Question, Scope, VisitLog } from '../../shared/visits';
import { nameIn } from '../census/names';
import { agentOf } from '../identity/agent';
import type { Services } from '../services';
import { readInput, writeFiles } from './files';
import {
  addCommand,
  networkOverrides,
  recordId,
  wholeNumber,
  withNetworkOptions,
  withServices,
  type CommonOptions,
  type NetworkOptions,
} from './options';
import { onStopSignal } from './stop-signals';
import { clipped, table } from './table';
import { bold, note, plain, plainLines, print, printJson } from './terminal';

interface VisitOptions extends NetworkOptions {
  out?: string;
  scope: Scope;
  approve?: string[];
  expect?: number;
}

const MAX_LOG_BYTES = 200 * 1024 * 1024;

export function addVisitCommands(program: Command): void {
  const visit = addCommand(
    program,
    'visit <urls...>',
    'open pages in a real browser, under the browser-agent etiquette',
  )
    .option('--out <dir>', "save each page's text and screenshot there")
    .addOption(
      new Option('--scope <scope>', 'act lets the task change state, one confirmed request at a time')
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
    );
  withNetworkOptions(visit).action((urls: string[], options: VisitOptions) =>
    withServices(options, (services) => runVisit(services, urls, options)),
  );

  const visits = program
    .command('visits')
    .description('read audit logs and publisher reports, and set up the browser agent');
  addLogCommands(visits);
  addAgentCommands(visits);
}

function addLogCommands(group: Command): void {
  addCommand(group, 'list', 'list the visits').action((options: CommonOptions) =>
    withServices(options, ({ visits }) => {
      if (options.json) return visits.all().forEach(printJson);
      print(
        table(
          ['ID', 'State', 'Started', 'Pages'],
          visits
            .all()
            .map(({ id, state, startedAt, urls }) => [
              String(id),
              state,
              formatTime(startedAt),
              clipped(plain(urls.join(' ')), 70),
            ]),
        ),
      );
    }),
  );

  addCommand(group, 'log', "show a visit's audit log; --json exports it, with its hashes and its seal")
    .argument('<id>', 'the visit', recordId)
    .action((id: number, options: CommonOptions) =>
      withServices(options, ({ visits }) =>
        options.json ? printJson(visits.get(id)) : print(describeLog(visits.get(id))),
      ),
    );

  addCommand(group, 'verify <file>', 'check that an exported audit log has not been changed').action(
    (file: string, options: CommonOptions) =>
      withServices(options, async ({ visits }) => {
        const log = objectIn(parseJson((await readInput(file, MAX_LOG_BYTES)).toString()));
        if (!Array.isArray(log.chain))
          throw new Problem('bad-input', `${file} is not an exported audit log.`);
        const fault = visits.faultOf(log as unknown as VisitLog);
        if (options.json) printJson({ intact: fault === null, fault });
        else print(fault ?? 'The log is intact, and sealed with a key of this data folder.');
        if (fault) process.exitCode = 1;
      }),
  );

  addCommand(group, 'publishers [host]', 'print the report for each publisher, or for one').action(
    (host: string | undefined, options: CommonOptions) =>
      withServices(options, ({ visits }) => {
        const reports = visits
          .publishers()
          .filter((report) => host === undefined || report.host === nameIn(host));
        if (options.json) reports.forEach(printJson);
        else
          print(plainLines(reports.map(publisherReportText).join('\n\n\n')) || 'No such visit is on record.');
      }),
  );
}

function addAgentCommands(group: Command): void {
  addCommand(group, 'agent', "show or set the agent's name and its browser")
    .option('--name <vendor-product>', 'its name in the user agent, robots.txt and agents.txt')
    .option('--browser <path>', 'the program of Chrome, Edge or Chromium')
    .action((options: CommonOptions & { name?: string; browser?: string }) =>
      withServices(options, ({ visits, identities }) => {
        visits.configure({ name: options.name, browserPath: options.browser });
        const agent = agentOf(identities.require(), visits.agentSettings());
        if (options.json) printJson({ ...visits.agentSettings(), ...agent });
        else print(agent.suffix);
      }),
    );

  addCommand(
    group,
    'rate <host> <per-second>',
    'record a rate agreed with a publisher, of at most 1; "none" withdraws it',
  ).action((host: string, rate: string, options: CommonOptions) =>
    withServices(options, ({ visits }) => {
      visits.agreeRate(host, rate === 'none' ? null : Number(rate));
      if (options.json) printJson(visits.agentSettings().agreedRates);
      else print('Recorded.');
    }),
  );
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
    pages.flatMap(({ url, text, screenshot }, index): [string, string | Uint8Array][] => {
      const stem = `${index + 1}-${new URL(url).hostname}`;
      return text === null || screenshot === null
        ? []
        : [
            [`${stem}.txt`, text],
            [`${stem}.png`, Buffer.from(screenshot, 'base64')],
          ];
    }),
  );
}

async function runVisit(
  { visits, networkSettings }: Services,
  urls: string[],
  options: VisitOptions,
): Promise<void> {
  const task = {
    urls,
    scopes: [options.scope],
    templates: options.approve ?? [],
    expectedRequests: options.expect,
    ask: process.stdin.isTTY ? askAtTerminal : undefined,
  };
  const { id, pages, done } = await visits.start(task, networkSettings(networkOverrides(options)));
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
    });
  const offers = origins.flatMap(({ origin, feedback, authEndpoint }) => [
    feedback && `${origin} takes feedback at ${feedback}`,
    authEndpoint && `${origin} authorises agents at ${authEndpoint}`,
  ]);
  print([describeLog(log), ...[...offers, ...files].flatMap((line) => (line ? plain(line) : []))].join('\n'));
}

function describeLog({ id, state, reason, chain }: VisitLog): string {
  const rows = chain.map(({ entry }) =>
    entry
      ? [
          entry.timestamp.slice(11, 19),
          entry.method,
          String(entry.status ?? entry.result),
          entry.status ? formatBytes(entry.bytes) : '',
          clipped(plain(entry.url), 70),
          entry.status ? '' : plain(entry.note ?? ''),
        ]
      : ['', '', 'removed', '', '', ''],
  );
  return [
    table(['UTC', 'Method', 'Result', 'Size', 'URL', ''], rows),
    `${bold(`Visit ${id}: ${state}`)}${reason ? `\n${plainLines(reason)}` : ''}`,
  ].join('\n\n');
}
