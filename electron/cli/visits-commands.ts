import type { Command } from 'commander';
import { Problem } from '../../shared/errors';
import { formatTime } from '../../shared/format';
import { objectIn, parseJson } from '../../shared/json';
import { publisherReportText } from '../../shared/visit-text';
import type { VisitLog } from '../../shared/visits';
import { nameIn } from '../census/names';
import { agentOf } from '../identity/agent';
import { describeLog } from './audit-log-view';
import { readInput } from './files';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { clipped, table } from './table';
import { plain, plainLines, print, printJson } from './terminal';

const MAX_LOG_BYTES = 200 * 1024 * 1024;

export function addVisitsCommands(program: Command): void {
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
      withServices(options, ({ browserAgent }) => {
        const reports = browserAgent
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
      withServices(options, ({ browserAgent, identities }) => {
        browserAgent.configure({ name: options.name, browserPath: options.browser });
        const agent = agentOf(identities.require(), browserAgent.settings());
        if (options.json) printJson({ ...browserAgent.settings(), ...agent });
        else print(agent.suffix);
      }),
    );

  addCommand(
    group,
    'rate <host> <per-second>',
    'record a rate agreed with a publisher, of at most 1; "none" withdraws it',
  ).action((host: string, rate: string, options: CommonOptions) =>
    withServices(options, ({ browserAgent }) => {
      browserAgent.agreeRate(host, rate === 'none' ? null : Number(rate));
      if (options.json) printJson(browserAgent.settings().agreedRates);
      else print('Recorded.');
    }),
  );
}
