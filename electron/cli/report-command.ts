import type { Command } from 'commander';
import { unzipSync } from 'fflate';
import { Problem } from '../../shared/errors';
import { formatTime } from '../../shared/format';
import { writeFiles } from './files';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { note, plain, print, printJson } from './terminal';

interface ReportOptions extends CommonOptions {
  out: string;
  new?: boolean;
  edition?: number;
}

export function addReportCommand(program: Command): void {
  addCommand(program, 'report', "publish a finished crawl's edition, or write out the one that it has")
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <dir>', 'the folder to write to')
    .option('--new', 'publish another edition, from what is stored now; earlier ones stay as they are')
    .option('--edition <n>', 'write out this earlier edition', recordId)
    .action((id: number | undefined, options: ReportOptions) =>
      withServices(options, async ({ reports }) => {
        if (options.edition && (id || options.new))
          throw new Problem('bad-input', '--edition goes without a crawl ID and without --new.');
        const { zip, ...edition } = reports.edition(
          options.edition ?? (await reports.publish(id, options.new ?? false)),
        );
        const files = writeFiles(options.out, unzipSync(zip));
        for (const warning of edition.warnings) note(`Warning: ${warning}`);
        if (options.json) printJson({ ...edition, files });
        else
          print(
            [
              `Edition ${edition.id}, of crawl ${edition.crawlId}, as published ${formatTime(edition.publishedAt)}:`,
              ...files,
            ]
              .map(plain)
              .join('\n'),
          );
      }),
    );
}
