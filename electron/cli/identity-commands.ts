import { Option, type Command } from 'commander';
import { KEY_PURPOSES, type KeyPurpose } from '../../shared/desk';
import { formatTime } from '../../shared/format';
import { SIGNATURE_FORMS, userAgentOf, type SignatureForm } from '../../shared/settings';
import type { Identities } from '../identity/identities';
import { DIRECTORY_PATH } from '../identity/web-bot-auth';
import { checkSite } from '../publish/check-site';
import { buildSiteKit } from '../publish/site-kit';
import { reportFindings } from './doctor-command';
import { writeFiles } from './files';
import {
  addCommand,
  networkOverrides,
  withNetworkOptions,
  withServices,
  type CommonOptions,
  type NetworkOptions,
} from './options';
import { fields, table } from './table';
import { plain, print, printJson } from './terminal';

interface SetOptions extends CommonOptions {
  token: string;
  botVersion: string;
  policyUrl: string;
  signatureAgent?: string;
  signatureForm?: SignatureForm;
  contact?: string;
}

export function addIdentityCommands(program: Command): void {
  const identity = program.command('identity').description('say who is crawling, and manage the signing key');

  addCommand(identity, 'set', 'set the identity that requests carry: TOKEN/VERSION (+URL)')
    .requiredOption(
      '--token <token>',
      'the product token, which also selects the robots.txt group, such as SurveyBot',
    )
    .requiredOption('--bot-version <version>', "your bot's version, such as 1.0")
    .requiredOption('--policy-url <url>', 'a page of yours that explains the crawl and how to opt out')
    .option('--contact <email>', 'where site owners can write')
    .option(
      '--signature-agent <url>',
      "the origin that serves your key directory (default: the policy URL's)",
    )
    .addOption(
      new Option(
        '--signature-form <form>',
        'how Signature-Agent is written (default: string, as Cloudflare needs)',
      ).choices(SIGNATURE_FORMS),
    )
    .action((options: SetOptions) =>
      withServices(options, ({ identities }) => {
        identities.set({ ...options, version: options.botVersion });
        show(identities, options);
      }),
    );

  addCommand(identity, 'show', 'show the identity and its key').action((options: CommonOptions) =>
    withServices(options, ({ identities }) => show(identities, options)),
  );

  addCommand(identity, 'directory', 'print the public keys, as JSON').action((options: CommonOptions) =>
    withServices(options, ({ identities }) => printJson(identities.directory())),
  );

  addKeyCommands(identity);
  addSiteCommands(identity);
}

function addKeyCommands(identity: Command): void {
  addCommand(identity, 'keys', 'list the present and past keys').action((options: CommonOptions) =>
    withServices(options, ({ identities }) => {
      const keys = identities.keyInfo();
      if (options.json) return keys.forEach(printJson);
      const rows = keys.map(({ id, purpose, source, createdAt, retiredAt, isPublished }) => [
        purpose,
        id,
        source,
        formatTime(createdAt),
        retiredAt ? `retired${isPublished ? ', still published' : ''}` : 'in use',
      ]);
      print(table(['For', 'Key', 'From', 'Made', 'State'], rows));
    }),
  );

  addCommand(identity, 'rotate', 'sign with a new key; the old one stays published for 72 hours')
    .addOption(new Option('--key <purpose>', 'which key').choices(KEY_PURPOSES).default('census'))
    .option(
      '--key-command <command>',
      "a command that prints the private key as PEM or JWK, such as a secret manager's",
    )
    .action((options: CommonOptions & { key: KeyPurpose; keyCommand?: string }) =>
      withServices(options, ({ identities }) => {
        const { id } = identities.keys[options.key].rotate(options.keyCommand);
        if (options.json) printJson({ purpose: options.key, keyId: id });
        else
          print(
            `The ${options.key} key is now ${id}. Publish a new site kit before you use it: canvass identity site-kit --out kit`,
          );
      }),
    );
}

function addSiteCommands(identity: Command): void {
  addCommand(identity, 'site-kit', 'write the policy page and the signed key directory that you must publish')
    .requiredOption('--out <dir>', 'the folder to write to')
    .action((options: CommonOptions & { out: string }) =>
      withServices(options, ({ identities, visits }) => {
        const { files, lapsesAt } = buildSiteKit(identities, visits.agentSettings());
        const written = writeFiles(options.out, files);
        if (options.json) printJson({ files: written, lapsesAt });
        else
          print(
            `${written.map(plain).join('\n')}\n\nREADME.txt says how to serve them. The signature lapses on ${lapsesAt.slice(0, 10)}.`,
          );
      }),
    );

  withNetworkOptions(
    addCommand(identity, 'check-site', 'fetch your policy page and key directory, and report what is wrong'),
  ).action((options: NetworkOptions) =>
    withServices(options, async ({ identities, visits, fetching, networkSettings }) =>
      reportFindings(
        await fetching(networkSettings(networkOverrides(options)), (fetch) =>
          checkSite(identities, fetch, visits.all().length > 0),
        ),
        options,
      ),
    ),
  );
}

function show(identities: Identities, { json }: CommonOptions): void {
  const identity = identities.require();
  const keyId = identities.keys.census.current().id;
  if (json) return printJson({ ...identity, userAgent: userAgentOf(identity), keyId });
  print(
    fields([
      ['User agent', userAgentOf(identity)],
      ['Contact', identity.contact && plain(identity.contact)],
      ['Signature-Agent', `${identity.signatureAgent} (${identity.signatureForm} form)`],
      ['Key', keyId],
      ['Key directory', `publish it at ${identity.signatureAgent}${DIRECTORY_PATH}`],
    ]),
  );
}
