import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { badInput } from '../../shared/basics/errors';
import { formatTime } from '../../shared/basics/format';
import { splitNames } from '../../shared/desk/opt-outs';
import {
  KEY_PURPOSES,
  SIGNATURE_FORMS,
  inputOf,
  userAgentOf,
  type Identity,
  type IdentityInput,
  type KeyPurpose,
} from '../../shared/settings/settings';
import { deletePath } from '../base/files';
import { REPORT_NAME } from '../identity/agent';
import type { Identities } from '../identity/identities';
import { DIRECTORY_PATH } from '../identity/web-bot-auth';
import { writeFiles } from './files';
import { reportFindings } from './findings';
import { addCommand, type CliCommand } from './options';
import { fields, note, plainLines, printJson, show, table, warn } from './terminal';

interface SetOptions extends Partial<Omit<IdentityInput, 'version'>> {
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
    .choice(
      '--signature-form <form>',
      'how Signature-Agent is written (default: string, as Cloudflare needs)',
      SIGNATURE_FORMS,
    )
    .appAction(({ settings }, options: SetOptions) => {
      settings.identities.set(changed(settings.identities.get(), options));
      showIdentity(settings.identities);
      note('\nNext, write the files to publish with: canvass identity site-kit --out kit');
    });

  addCommand(identity, 'show', 'show the identity and its key').appAction(({ settings }) =>
    showIdentity(settings.identities),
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
    throw badInput('A first identity needs --token, --bot-version and --policy-url.');
  return { ...(old && inputOf(old)), ...given, token, version, policyUrl };
}

function showIdentity(identities: Identities): void {
  const identity = identities.require();
  const keyId = identities.keys.census.current().id;
  show({ ...identity, userAgent: userAgentOf(identity), keyId }, () =>
    fields([
      ['User agent', userAgentOf(identity)],
      ['Contact', identity.contact],
      ['Addresses', identity.addresses?.join(', ')],
      ['Signature-Agent', `${identity.signatureAgent} (${identity.signatureForm} form)`],
      ['Key', keyId],
      ['Key directory', identity.signatureAgent + DIRECTORY_PATH],
    ]),
  );
}

function addKeyCommands(identity: CliCommand): void {
  addCommand(identity, 'keys', 'list the current and past keys').appAction(({ settings }) => {
    const keys = settings.identities.keyInfo();
    warn(settings.identities.missingKeys().map(({ message }) => message));
    const rows = keys.map(({ id, purpose, source, createdAt, retiredAt, isPublished }) => [
      purpose,
      id,
      source,
      formatTime(createdAt),
      retiredAt ? `retired${isPublished ? ', still published' : ''}` : 'in use',
    ]);
    show(keys, () => table(['For', 'Key', 'Source', 'Created', 'State'], rows));
  });

  addCommand(identity, 'rotate', 'sign with a new key; the old one stays published for 72 hours')
    .choice(
      '--key <purpose>',
      'census signs crawls and probes; agent and agent-id are for governed visits',
      KEY_PURPOSES,
      'census',
    )
    .option(
      '--key-command <command>',
      "a command that prints the private key as PEM or JWK, such as a secret manager's",
    )
    .appAction(({ settings }, options: { key: KeyPurpose; keyCommand?: string }) => {
      const { id } = settings.identities.keys[options.key].rotate(options.keyCommand);
      show(
        { purpose: options.key, keyId: id },
        () =>
          `The ${options.key} key is now ${id}. Publish a new site kit before you use it: canvass identity site-kit --out kit`,
      );
    });
}

function addSiteKitCommands(identity: CliCommand): void {
  addCommand(
    identity,
    'site-kit',
    'write the files to publish before a crawl: a policy page, and a key directory with your public keys',
  )
    .requiredOption('--out <dir>', 'the folder to write to')
    .appAction(({ site }, options: { out: string }) => {
      const { files, expiresAt, reportsFolder } = site.kit();
      const written = writeFiles(options.out, files);
      for (const name of readdirSync(join(options.out, reportsFolder)))
        if (REPORT_NAME.test(name) && !(`${reportsFolder}/${name}` in files))
          deletePath(join(options.out, reportsFolder, name));
      show(
        { files: written, expiresAt },
        () =>
          `${plainLines(written)}\n\nREADME.txt says how to publish them. The key directory expires on ${expiresAt.slice(0, 10)}, so publish a new kit before then.`,
      );
    });

  addCommand(identity, 'check-site', 'fetch your policy page and key directory, and report what is wrong')
    .networkOptions()
    .appAction(async ({ site }) => reportFindings(await site.check()));
}
