import { resolve } from 'node:path';
import { badInput, notFound } from '../../shared/basics/errors';
import { CRAWL_FILE_LIMITS, describeCrawlImport } from '../../shared/crawls/crawl-files';
import { describeFinishing } from '../../shared/crawls/crawls';
import type { App } from '../app/app';
import { crawlsTable, describeCrawl } from './crawl-view';
import { readInput, writeExport } from './files';
import { addCommand, recordId, type CliCommand } from './options';
import { ProgressView } from './progress';
import { note, plain, show } from './terminal';

interface StatusOptions {
  all?: boolean;
  details?: boolean;
  watch?: boolean;
}

/** The commands for a crawl that another process runs, or that has stopped. */
export function addStoredCrawlCommands(program: CliCommand): void {
  addCommand(program, 'pause', 'pause the crawl that another process is running').appAction(
    async ({ crawls }) => {
      const { running } = crawls.activity();
      if (!running) throw notFound('No crawl is running in this data folder.');
      const view = new ProgressView();
      show(await crawls.stop(running.id, view.show).finally(view.clear), describeCrawl);
    },
  );

  addCommand(program, 'finish', 'end a running or paused crawl, and leave the rest of its list unprocessed')
    .argument('[id]', 'the crawl (default: the latest unfinished one)', recordId)
    .option('--yes', 'confirm that the rest of the list will not be checked')
    .appAction(finish);

  addCommand(program, 'status', "show a crawl's progress and totals")
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .option('--details', 'break each outcome down')
    .option('--watch', 'follow a running crawl until it stops')
    .option('--all', 'list every crawl')
    .appAction(showStatus);

  addCommand(
    program,
    'export-crawl',
    'write a finished crawl as one file for another lab: its list, totals and cards',
  )
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <file>', 'the file to write, such as q3.crawl')
    .appAction(async ({ studies, folder }, id: number | undefined, options: { out: string }) => {
      const { crawl, bytes } = await studies.exportCrawl(id);
      writeExport(options.out, bytes, folder);
      show({ crawlId: crawl.id, path: resolve(options.out) }, ({ path }) =>
        plain(
          `Wrote crawl ${crawl.id} to ${path}. It names each site that has a card, and a later removal does not reach it.`,
        ),
      );
    });
  addCommand(
    program,
    'import-crawl <file>',
    "add another lab's crawl, to search it and compare it with yours",
  ).appAction(async ({ studies }, file: string) => {
    const result = await studies.importCrawl(await readInput(file, CRAWL_FILE_LIMITS.bytes));
    note(describeCrawlImport(result));
    show(result.crawl, describeCrawl);
  });
}

async function finish({ crawls }: App, id: number | undefined, options: { yes?: boolean }): Promise<void> {
  const crawl = crawls.get(id ?? crawls.unfinished()?.id);
  if (crawl.state !== 'finished' && !options.yes)
    throw badInput(
      `Crawl ${crawl.id} was not changed. ${describeFinishing(crawl)} To confirm, run: canvass finish ${crawl.id} --yes`,
    );
  const view = new ProgressView();
  show(await crawls.finish(crawl.id, view.show).finally(view.clear), describeCrawl);
}

async function showStatus({ crawls }: App, id: number | undefined, options: StatusOptions): Promise<void> {
  if (options.all)
    return show(crawls.all(), (all) =>
      all.length > 0 ? crawlsTable(all) : 'There is no crawl in this data folder yet.',
    );
  const view = new ProgressView();
  const now = crawls.get(id);
  const crawl = options.watch ? await crawls.follow(now.id, view.show).finally(view.clear) : now;
  show(crawl, () => describeCrawl(crawl, options.details));
}
