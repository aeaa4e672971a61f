import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { Problem } from '../../shared/errors';
import type { Services } from '../services';
import { crawlsTable } from './crawl-view';
import { printCrawl } from './follow-crawl';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { ProgressView } from './progress';
import { print, printJson } from './terminal';

interface StatusOptions extends CommonOptions {
  all?: boolean;
  details?: boolean;
  watch?: boolean;
}

/** The commands for a crawl that another process runs, or that has stopped. */
export function addStatusCommands(program: Command): void {
  addCommand(program, 'pause', 'pause the crawl that another process is running').action(
    (options: CommonOptions) =>
      withServices(options, async (services) => {
        const { running } = services.crawls.glance();
        if (!running) throw new Problem('not-found', 'No crawl is running in this data folder.');
        services.crawls.pause(running.id);
        await watch(services, running.id);
        printCrawl(services.crawls.get(running.id), options);
      }),
  );

  addCommand(program, 'status', "show a crawl's progress and totals")
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .option('--details', 'break each outcome down')
    .option('--watch', 'follow a running crawl until it stops')
    .option('--all', 'list every crawl')
    .action((id: number | undefined, options: StatusOptions) =>
      withServices(options, (services) => showStatus(services, id, options)),
    );
}

async function showStatus(services: Services, id: number | undefined, options: StatusOptions): Promise<void> {
  const { crawls } = services;
  if (options.all) {
    if (options.json) crawls.all().forEach(printJson);
    else
      print(
        crawls.all().length > 0 ? crawlsTable(crawls.all()) : 'There is no crawl in this data folder yet.',
      );
    return;
  }
  const crawl = crawls.get(id);
  if (options.watch) await watch(services, crawl.id);
  printCrawl(crawls.get(crawl.id), options);
}

async function watch({ crawls }: Services, id: number): Promise<void> {
  const view = new ProgressView();
  for (let crawl = crawls.get(id); crawl.state === 'running'; crawl = crawls.get(id)) {
    view.show(crawl);
    await sleep(250);
  }
  view.clear();
}
