import { Option, type Command } from 'commander';
import { formatTime } from '../../shared/format';
import { KEY_PURPOSES, type KeyPurpose } from '../../shared/keys';
import { addCommand, withServices, type CommonOptions } from './options';
import { table } from './table';
import { print, printJson } from './terminal';

export function addKeyCommands(identity: Command): void {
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
