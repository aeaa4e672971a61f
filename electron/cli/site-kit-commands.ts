import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { deletePath } from '../base/delete-path';
import { REPORT_NAME } from '../identity/agent';
import { writeFiles } from './files';
import { reportFindings } from './findings-view';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { plainLines } from './terminal';

export function addSiteKitCommands(identity: CliCommand): void {
  addCommand(
    identity,
    'site-kit',
    'write the files to publish before a crawl: a policy page, and a key directory with your public keys',
  )
    .requiredOption('--out <dir>', 'the folder to write to')
    .appAction(({ settings }, options: CommonOptions & { out: string }) => {
      const { files, lapsesAt, reportsFolder } = settings.siteKit();
      const written = writeFiles(options.out, files);
      for (const name of readdirSync(join(options.out, reportsFolder)))
        if (REPORT_NAME.test(name) && !(`${reportsFolder}/${name}` in files))
          deletePath(join(options.out, reportsFolder, name));
      show(
        options,
        { files: written, lapsesAt },
        () =>
          `${plainLines(written)}\n\nREADME.txt says how to publish them. The key directory expires on ${lapsesAt.slice(0, 10)}, so publish a new kit before then.`,
      );
    });

  addCommand(identity, 'check-site', 'fetch your policy page and key directory, and report what is wrong')
    .networkOptions()
    .appAction(async ({ settings }, options: CommonOptions) =>
      reportFindings(await settings.checkSite(), options),
    );
}
