import { Option } from 'commander';
import { Problem } from '../../shared/basics/errors';
import { describeLevel } from '../../shared/visits/visit-text';
import { GRANT_TYPES, type Conformance, type OAuthGrant } from '../../shared/visits/visits';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';

type GrantFlags = CommonOptions &
  Pick<OAuthGrant, 'type' | 'scope'> & {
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

export function addAgentCommands(group: CliCommand): void {
  addCommand(group, 'agent', "show the agent's conformance level, or set its name and its browser")
    .option('--name <vendor-product>', 'its name in the user agent, robots.txt and agents.txt')
    .option('--browser <path>', 'the program of Chrome, Edge or Chromium')
    .appAction(({ visits }, options: CommonOptions & { name?: string; browser?: string }) => {
      visits.agent.configure({ name: options.name, browserPath: options.browser });
      const agent = visits.publicFace();
      const conformance = visits.conformance();
      show(
        options,
        { ...visits.agent.settings(), ...agent, conformance },
        () => `${agent.suffix}\n\n${describeConformance(conformance)}`,
      );
    });

  addCommand(group, 'grant', 'record the OAuth grant by which the user authorised the agent')
    .option('--issuer <url>', 'the authorisation server that made the grant')
    .option('--id <id>', "the server's ID for the grant, which sites will see; never a token")
    .addOption(
      new Option('--type <type>', 'how it was made').choices(GRANT_TYPES).default('authorization_code'),
    )
    .addOption(new Option('--scope <scope>', 'what it allows').choices(['read', 'act']).default('read'))
    .option('--expires <YYYY-MM-DD>', 'its last day')
    .option('--user <name>', 'whose grant it is (default: you)')
    .option('--withdraw', 'forget the recorded grant')
    .appAction(({ visits }, options: GrantFlags) => {
      const { issuer = '', id = '', type, scope, expires = null, user, withdraw } = options;
      if (!withdraw && !(issuer && id))
        throw new Problem('bad-input', 'Give --issuer and --id, or --withdraw.');
      visits.recordGrant(withdraw ? null : { issuer, id, type, scope, expiresOn: expires, user });
      const conformance = visits.conformance();
      show(
        options,
        { grant: visits.agent.settings().grant ?? null, conformance },
        () =>
          `${withdraw ? 'Withdrawn' : 'Recorded'}. Publish a new site kit, since the policy page states the level.\n\n${describeConformance(conformance)}`,
      );
    });

  addCommand(
    group,
    'rate <host> <per-second>',
    'record a rate agreed with the owner of a site, up to 1 request a second; "none" withdraws it',
  ).appAction(({ visits }, host: string, rate: string, options: CommonOptions) => {
    visits.agent.agreeRate(host, rate === 'none' ? null : Number(rate));
    show(options, visits.agent.settings().agreedRates, () => 'Recorded.');
  });
}
