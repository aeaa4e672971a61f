import { randomInt } from 'node:crypto';
import type { Command } from 'commander';
import { sum } from '../../shared/collections';
import { Problem } from '../../shared/errors';
import { formatCount, plural, quote } from '../../shared/format';
import { MAX_LIST_ROWS, MAX_SEED, listLabel, type PreparedList } from '../../shared/lists';
import type { NetworkSettings } from '../../shared/settings';
import type { Services } from '../services';
import { checkBeforeCrawl } from './doctor-command';
import { followCrawl } from './follow-crawl';
import {
  addCommand,
  networkOverrides,
  recordId,
  wholeNumber,
  withNetworkOptions,
  withServices,
  type NetworkOptions,
} from './options';
import { note, plain, print, printJson } from './terminal';

interface CrawlOptions extends NetworkOptions {
  tranco?: string;
  listOf?: number;
  top?: number;
  sample?: number;
  seed?: number;
  dryRun?: boolean;
}

const CRAWL_HELP = `
A list is CSV or plain text, also in a zip or gzip, of up to ${formatCount(MAX_LIST_ROWS)} rows: ranks and names
in either order, bare names, or URLs. The first Ctrl-C pauses, and loses nothing.

Examples:
  canvass crawl --tranco latest
  canvass crawl --tranco latest --sample 1000
  canvass crawl top-1m.csv.zip --top 10000`;

export function addCrawlCommands(program: Command): void {
  const crawl = addCommand(program, 'crawl [list]', 'take a census of a list file or a Tranco list')
    .option('--tranco <latest|id>', 'download this list from Tranco')
    .option('--list-of <id>', "take an earlier crawl's list: the whole of it, if that was a sample", recordId)
    .option('--top <n>', 'check only the n best-ranked names', wholeNumber(1))
    .option('--sample <n>', 'check a random sample of n names from each rank range', wholeNumber(1))
    .option('--seed <n>', 'the seed of the sample (default: a random one)', wholeNumber(0, MAX_SEED))
    .option('--dry-run', 'say how the list was read, and send nothing to its sites')
    .addHelpText('after', CRAWL_HELP);
  withNetworkOptions(crawl).action((file: string | undefined, options: CrawlOptions) =>
    withServices(options, (services) => startCrawl(services, file, options)),
  );

  withNetworkOptions(
    addCommand(program, 'resume', 'go on with a paused crawl, under its own identity and settings'),
  )
    .argument('[id]', 'the crawl (default: the latest unfinished one)', recordId)
    .action((id: number | undefined, options: NetworkOptions) =>
      withServices(options, async ({ crawls }) => {
        await followCrawl(crawls, await crawls.resume(id, networkOverrides(options)), options);
      }),
    );
}

async function startCrawl(
  services: Services,
  file: string | undefined,
  options: CrawlOptions,
): Promise<void> {
  if ([file, options.tranco, options.listOf].filter((source) => source !== undefined).length !== 1)
    throw new Problem(
      'bad-input',
      'Give one list: a file, --tranco latest or --list-of a crawl. Such as: canvass crawl top-1m.csv',
    );
  if (options.seed !== undefined && !options.sample)
    throw new Problem('bad-input', '--seed goes with --sample.');
  const settings = services.networkSettings(networkOverrides(options));
  if (!options.dryRun) services.crawls.checkCanStart(settings);
  const [list] = await Promise.all([
    readList(services, file, settings, options),
    options.dryRun || checkBeforeCrawl(services, settings),
  ]);
  if (options.dryRun) return options.json ? printJson(list) : print(describeList(list));
  note(describeList(list));
  await followCrawl(services.crawls, await services.crawls.start(list, settings), options);
}

function readList(
  { lists, crawls }: Services,
  file: string | undefined,
  settings: NetworkSettings,
  options: CrawlOptions,
): Promise<PreparedList> {
  const { top, sample, seed = randomInt(MAX_SEED), tranco = '', listOf } = options;
  const selection = { top, sample: sample ? { perRange: sample, seed } : undefined };
  if (file !== undefined) return lists.fromFile(file, selection);
  if (listOf !== undefined) return lists.fromCrawl(crawls.get(listOf), selection);
  return lists.fromTranco(tranco, selection, settings, note);
}

function describeList({ provenance, reading }: PreparedList): string {
  const { ranges, repeats, invalid, ranked, skipped } = reading;
  const facts = [
    `${plural(
      sum(ranges, ({ listed }) => listed),
      'name',
    )} to check`,
    !ranked && 'ranked in the order given',
    repeats > 0 && `${plural(repeats, 'repeat')} dropped`,
    invalid > 0 && `${formatCount(invalid)} invalid`,
  ];
  const headings = skipped.map(({ line, text }) => `Line ${line} is a title or a header: ${quote(text)}`);
  return [`${listLabel(provenance)}: ${facts.filter(Boolean).join(', ')}.`, ...headings]
    .map(plain)
    .join('\n');
}
