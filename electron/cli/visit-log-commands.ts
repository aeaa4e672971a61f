import { badInput } from '../../shared/basics/errors';
import { formatBytes, formatTime, plural, type TextColumn } from '../../shared/basics/format';
import { isObject, objectIn, parseJson } from '../../shared/basics/json';
import {
  describeLevel,
  GRANT_TYPES,
  publisherReportText,
  type Conformance,
  type OAuthGrant,
  type VisitLog,
  type VisitSummary,
} from '../../shared/visits/visits';
import { readText } from './files';
import { addCommand, recordId, type CliCommand } from './options';
import { bold, clipped, plain, plainLines, show, table, tableOf } from './terminal';

const MAX_LOG_BYTES = 200 * 1024 * 1024;

export function addVisitsCommands(program: CliCommand): void {
  const visits = program
    .command('visits')
    .description('read the logs of visits and the report for each site, and set up the browser agent');
  addLogCommands(visits);
  addAgentCommands(visits);
}

const VISIT_COLUMNS: TextColumn<VisitSummary>[] = [
  { heading: 'ID', cell: ({ id }) => String(id) },
  { heading: 'State', cell: ({ state }) => state },
  { heading: 'Started', cell: ({ startedAt }) => formatTime(startedAt) },
  { heading: 'Pages', cell: ({ urls }) => clipped(plain(urls.join(' ')), 70) },
];

export function describeLog({ id, state, reason, chain }: VisitLog): string {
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

function logIn(value: unknown, file: string): VisitLog {
  const { chain, seal, removalSeal, startedAt } = objectIn(value);
  const isWhole = (each: unknown): boolean =>
    typeof objectIn(each).signature === 'string' && isObject(objectIn(each).publicKey);
  const areSealsWhole = (!seal || isWhole(seal)) && (removalSeal === undefined || isWhole(removalSeal));
  if (typeof startedAt === 'string' && Array.isArray(chain) && chain.every(isObject) && areSealsWhole)
    return value as VisitLog;
  throw badInput(`${file} is not an exported audit log, or parts of it were taken out.`);
}

function addLogCommands(group: CliCommand): void {
  addCommand(group, 'list', 'list the visits').appAction(({ visits }) =>
    show(visits.all(), (all) => tableOf(VISIT_COLUMNS, all)),
  );

  addCommand(group, 'log', "show a visit's audit log; --json exports it, with its hashes and its seal")
    .argument('<id>', 'the visit', recordId)
    .appAction(({ visits }, id: number) => show(visits.export(id), describeLog));

  addCommand(group, 'verify <file>', 'check that an exported audit log has not been changed').appAction(
    async ({ visits }, file: string) => {
      const log = logIn(parseJson(await readText(file, MAX_LOG_BYTES)), file);
      const fault = visits.faultOf(log);
      const emptied = log.chain.filter(({ entry }) => !entry).length;
      const gaps = emptied > 0 ? ` A removal has emptied ${plural(emptied, 'entry', 'entries')}.` : '';
      show(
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
  ).appAction(({ visits }, host: string | undefined) => {
    const reports = visits.agent.publishers(host);
    show(
      reports,
      () => plainLines(reports.map(publisherReportText).join('\n\n\n')) || 'No such visit is on record.',
    );
  });
}

type GrantFlags = Pick<OAuthGrant, 'type' | 'scope'> & {
  issuer?: string;
  id?: string;
  expires?: string;
  user?: string;
  withdraw?: boolean;
};

function describeConformance({ level, needs }: Conformance): string {
  const next = needs.length > 0 ? ` Level ${level + 1} needs:` : '';
  return [`This set-up reaches ${describeLevel(level)}.${next}`, ...needs.map((need) => `- ${need}`)].join(
    '\n',
  );
}

function addAgentCommands(group: CliCommand): void {
  addCommand(group, 'agent', "show the agent's conformance level, or set its name and its browser")
    .option('--name <vendor-product>', 'its name in the user agent, robots.txt and agents.txt')
    .option('--browser <path>', 'the program of Chrome, Edge or Chromium')
    .option('--visits', 'describe the agent on the policy page, as by default')
    .option('--no-visits', 'leave it off the policy page, and refuse visits')
    .appAction(({ visits }, options: { name?: string; browser?: string; visits?: boolean }) => {
      visits.agent.configure({
        name: options.name,
        browserPath: options.browser,
        makesNoVisits: options.visits === undefined ? undefined : !options.visits,
      });
      const agent = visits.publicFace();
      const conformance = visits.conformance();
      show(
        { ...visits.agent.settings(), ...agent, conformance },
        () => `${agent.suffix}\n\n${describeConformance(conformance)}`,
      );
    });

  addCommand(group, 'grant', 'record the OAuth grant by which the user authorised the agent')
    .option('--issuer <url>', 'the authorisation server that made the grant')
    .option('--id <id>', "the server's ID for the grant, which sites will see; never a token")
    .choice('--type <type>', 'how it was made', GRANT_TYPES, 'authorization_code')
    .choice('--scope <scope>', 'what it allows', ['read', 'act'], 'read')
    .option('--expires <YYYY-MM-DD>', 'its last day')
    .option('--user <name>', 'whose grant it is (default: you)')
    .option('--withdraw', 'forget the recorded grant')
    .appAction(({ visits }, options: GrantFlags) => {
      const { issuer = '', id = '', type, scope, expires = null, user, withdraw } = options;
      if (!withdraw && !(issuer && id)) throw badInput('Give --issuer and --id, or --withdraw.');
      visits.recordGrant(withdraw ? null : { issuer, id, type, scope, expiresOn: expires, user });
      const conformance = visits.conformance();
      show(
        { grant: visits.agent.settings().grant ?? null, conformance },
        () =>
          `${withdraw ? 'Withdrawn' : 'Recorded'}. Publish a new site kit, since the policy page states the level.\n\n${describeConformance(conformance)}`,
      );
    });

  addCommand(
    group,
    'rate <host> <per-second>',
    'record a rate agreed with the owner of a site, up to 1 request a second; "none" withdraws it',
  ).appAction(({ visits }, host: string, rate: string) => {
    visits.agent.agreeRate(host, rate === 'none' ? null : Number(rate));
    show(visits.agent.settings().agreedRates, () => 'Recorded.');
  });
}
