import { Option } from 'commander';
import { Problem } from '../../shared/basics/errors';
import { splitNames } from '../../shared/desk/split-names';
import {
  SIGNATURE_FORMS,
  userAgentOf,
  type Identity,
  type IdentityInput,
} from '../../shared/settings/settings';
import type { Identities } from '../identity/identities';
import { DIRECTORY_PATH } from '../identity/web-bot-auth';
import { addKeyCommands } from './key-commands';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { addSiteKitCommands } from './site-kit-commands';
import { fields } from './table';
import { note, plain, printJson } from './terminal';

interface SetOptions extends CommonOptions, Partial<Omit<IdentityInput, 'version'>> {
  botVersion?: string;
}

export function addIdentityCommands(program: CliCommand): void {
  const identity = program
    .command('identity')
    .description('set your bot name and policy URL, and manage the signing keys');

  addCommand(
    identity,
    'set',
    'set the bot name, version and policy URL that sites see; what you leave out stays as it is',
  )
    .option(
      '--token <token>',
      'the bot name, which sites see in logs and use in robots.txt, such as YourBotName',
    )
    .option('--bot-version <version>', "your bot's version, such as 1.0")
    .option('--policy-url <url>', 'a page of yours that explains the crawl and how to opt out')
    .option('--contact <email>', 'where site owners can write; the site kit needs it')
    .option(
      '--addresses <list>',
      'the IP addresses or ranges that your requests come from, with commas between them',
      splitNames,
    )
    .option(
      '--signature-agent <url>',
      'the site that serves your key directory (your public keys), if not that of the policy URL',
    )
    .addOption(
      new Option(
        '--signature-form <form>',
        'how Signature-Agent is written (default: string, as Cloudflare needs)',
      ).choices(SIGNATURE_FORMS),
    )
    .appAction(({ settings }, options: SetOptions) => {
      settings.identities.set(changed(settings.identities.get(), options));
      showIdentity(settings.identities, options);
      note('\nNext, write the files to publish with: canvass identity site-kit --out kit');
    });

  addCommand(identity, 'show', 'show the identity and its key').appAction(
    ({ settings }, options: CommonOptions) => showIdentity(settings.identities, options),
  );

  addCommand(identity, 'directory', 'print the public keys, as JSON').appAction(({ settings }) =>
    printJson(settings.identities.directory()),
  );

  addKeyCommands(identity);
  addSiteKitCommands(identity);
}

function changed(old: Identity | null, { botVersion, ...given }: SetOptions): IdentityInput {
  const { token = old?.token, policyUrl = old?.policyUrl } = given;
  const version = botVersion ?? old?.version;
  if (token === undefined || version === undefined || policyUrl === undefined)
    throw new Problem('bad-input', 'A first identity needs --token, --bot-version and --policy-url.');
  // A key directory on the policy page's site moves with that page.
  const isApart = old !== null && old.signatureAgent !== new URL(old.policyUrl).origin;
  const kept = {
    contact: old?.contact ?? undefined,
    addresses: old?.addresses,
    signatureAgent: isApart ? old.signatureAgent : undefined,
    signatureForm: old?.signatureForm,
  };
  return { ...kept, ...given, token, version, policyUrl };
}

function showIdentity(identities: Identities, options: CommonOptions): void {
  const identity = identities.require();
  const keyId = identities.keys.census.current().id;
  show(options, { ...identity, userAgent: userAgentOf(identity), keyId }, () =>
    fields([
      ['User agent', userAgentOf(identity)],
      ['Contact', identity.contact && plain(identity.contact)],
      ['Addresses', identity.addresses?.join(', ') ?? null],
      ['Signature-Agent', `${identity.signatureAgent} (${identity.signatureForm} form)`],
      ['Key', keyId],
      ['Key directory', identity.signatureAgent + DIRECTORY_PATH],
    ]),
  );
}
