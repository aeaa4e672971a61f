import { Option } from 'commander';
import { formatTime } from '../../shared/basics/format';
import { KEY_PURPOSES, type KeyPurpose } from '../../shared/settings/keys';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { table } from './table';
import { warn } from './terminal';

export function addKeyCommands(identity: CliCommand): void {
  addCommand(identity, 'keys', 'list the current and past keys').appAction(
    ({ settings }, options: CommonOptions) => {
      const keys = settings.identities.keyInfo();
      warn(settings.identities.missingKeys().map(({ message }) => message));
      const rows = keys.map(({ id, purpose, source, createdAt, retiredAt, isPublished }) => [
        purpose,
        id,
        source,
        formatTime(createdAt),
        retiredAt ? `retired${isPublished ? ', still published' : ''}` : 'in use',
      ]);
      show(options, keys, () => table(['For', 'Key', 'Source', 'Created', 'State'], rows));
    },
  );

  addCommand(identity, 'rotate', 'sign with a new key; the old one stays published for 72 hours')
    .addOption(
      new Option(
        '--key <purpose>',
        'census signs crawls and probes; agent and agent-id are for governed visits',
      )
        .choices(KEY_PURPOSES)
        .default('census'),
    )
    .option(
      '--key-command <command>',
      "a command that prints the private key as PEM or JWK, such as a secret manager's",
    )
    .appAction(({ settings }, options: CommonOptions & { key: KeyPurpose; keyCommand?: string }) => {
      const { id } = settings.identities.keys[options.key].rotate(options.keyCommand);
      show(
        options,
        { purpose: options.key, keyId: id },
        () =>
          `The ${options.key} key is now ${id}. Publish a new site kit before you use it: canvass identity site-kit --out kit`,
      );
    });
}
