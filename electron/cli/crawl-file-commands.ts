import { resolve } from 'node:path';
import { describeCrawlImport, CRAWL_FILE_LIMITS } from '../../shared/crawls/crawl-files';
import { describeCrawl } from './crawl-view';
import { readInput, writeExport } from './files';
import { show, recordId, addCommand, CliCommand, type CommonOptions } from './options';
import { note, plain } from './terminal';

export function addCrawlFileCommands(program: CliCommand): void {
  addCommand(
    program,
    'export-crawl',
    'write a finished crawl as one file for another lab: its list, totals and cards',
  )
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <file>', 'the file to write, such as q3.crawl')
    .appAction(
      async ({ crawlFiles, folder }, id: number | undefined, options: CommonOptions & { out: string }) => {
        const { crawl, bytes } = await crawlFiles.export(id);
        writeExport(options.out, bytes, folder);
        show(options, { crawlId: crawl.id, path: resolve(options.out) }, ({ path }) =>
          plain(
            `Wrote crawl ${crawl.id} to ${path}. It names each site that has a card, and a later removal does not reach it.`,
          ),
        );
      },
    );
  addCommand(
    program,
    'import-crawl <file>',
    "add another lab's crawl, to search it and compare it with yours",
  ).appAction(async ({ crawlFiles }, file: string, options: CommonOptions) => {
    const result = await crawlFiles.import(await readInput(file, CRAWL_FILE_LIMITS.bytes));
    note(describeCrawlImport(result));
    show(options, result.crawl, describeCrawl);
  });
}
