import type { Command } from 'commander';
import { writeFiles } from './files';
import { reportFindings } from './findings-view';
import {
  addCommand,
  networkOverrides,
  withNetworkOptions,
  withServices,
  type CommonOptions,
  type NetworkOptions,
} from './options';
import { plain, print, printJson } from './terminal';

export function addSiteKitCommands(identity: Command): void {
  addCommand(identity, 'site-kit', 'write the policy page and the signed key directory that you must publish')
    .requiredOption('--out <dir>', 'the folder to write to')
    .action((options: CommonOptions & { out: string }) =>
      withServices(options, ({ operatorSite }) => {
        const { files, lapsesAt } = operatorSite.kit();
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
    withServices(options, async ({ operatorSite, networkSettings }) =>
      reportFindings(await operatorSite.check(networkSettings(networkOverrides(options))), options),
    ),
  );
}
