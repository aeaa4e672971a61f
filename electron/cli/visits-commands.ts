import { Problem } from '../../shared/basics/errors';
import { formatTime, plural } from '../../shared/basics/format';
import { isObject, objectIn, parseJson } from '../../shared/basics/json';
import { publisherReportText } from '../../shared/visits/visit-text';
import type { VisitLog } from '../../shared/visits/visits';
import { describeLog } from './audit-log-view';
import { readText } from './files';
import { addCommand, recordId, show, type CliCommand, type CommonOptions } from './options';
import { addAgentCommands } from './agent-commands';
import { clipped, table } from './table';
import { plain, plainLines } from './terminal';

const MAX_LOG_BYTES = 200 * 1024 * 1024;

export function addVisitsCommands(program: CliCommand): void {
  const visits = program
    .command('visits')
    .description('read the logs of visits and the report for each site, and set up the browser agent');
  addLogCommands(visits);
  addAgentCommands(visits);
}

function logIn(value: unknown, file: string): VisitLog {
  const { chain, seal, removalSeal, startedAt } = objectIn(value);
  const isWhole = (each: unknown): boolean =>
    typeof objectIn(each).signature === 'string' && isObject(objectIn(each).publicKey);
  const areSealsWhole = (!seal || isWhole(seal)) && (removalSeal === undefined || isWhole(removalSeal));
  if (typeof startedAt === 'string' && Array.isArray(chain) && chain.every(isObject) && areSealsWhole)
    return value as VisitLog;
  throw new Problem('bad-input', `${file} is not an exported audit log, or parts of it were taken out.`);
}

function addLogCommands(group: CliCommand): void {
  addCommand(group, 'list', 'list the visits').appAction(({ visits }, options: CommonOptions) =>
    show(options, visits.all(), (all) =>
      table(
        ['ID', 'State', 'Started', 'Pages'],
        all.map(({ id, state, startedAt, urls }) => [
          String(id),
          state,
          formatTime(startedAt),
          clipped(plain(urls.join(' ')), 70),
        ]),
      ),
    ),
  );

  addCommand(group, 'log', "show a visit's audit log; --json exports it, with its hashes and its seal")
    .argument('<id>', 'the visit', recordId)
    .appAction(({ visits }, id: number, options: CommonOptions) =>
      show(options, visits.export(id), describeLog),
    );

  addCommand(group, 'verify <file>', 'check that an exported audit log has not been changed').appAction(
    async ({ visits }, file: string, options: CommonOptions) => {
      const log = logIn(parseJson(await readText(file, MAX_LOG_BYTES)), file);
      const fault = visits.faultOf(log);
      const emptied = log.chain.filter(({ entry }) => !entry).length;
      const gaps = emptied > 0 ? ` A removal has emptied ${plural(emptied, 'entry', 'entries')}.` : '';
      show(
        options,
        { intact: fault === null, fault },
        () => fault ?? `The log is intact, and sealed with a key of this data folder or of your team.${gaps}`,
      );
      if (fault) process.exitCode = 1;
    },
  );

  addCommand(
    group,
    'publishers [host]',
    'report the requests that visits sent to each site, or to one',
  ).appAction(({ visits }, host: string | undefined, options: CommonOptions) => {
    const reports = visits.agent.publishers(host);
    show(
      options,
      reports,
      () => plainLines(reports.map(publisherReportText).join('\n\n\n')) || 'No such visit is on record.',
    );
  });
}
