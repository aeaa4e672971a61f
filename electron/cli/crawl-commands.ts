import { Option } from 'commander';
import { sum } from '../../shared/basics/collections';
import { badInput } from '../../shared/basics/errors';
import { formatCount, plural } from '../../shared/basics/format';
import { columnsIn } from '../../shared/crawls/breakdown';
import {
  MAX_LIST_ROWS,
  MAX_SEED,
  describeReading,
  listLabel,
  type ListChoice,
  type PreparedList,
} from '../../shared/crawls/lists';
import { describeForecast } from '../../shared/reports/study';
import type { App } from '../app/app';
import { describeFindings } from './findings';
import { addCommand, recordId, wholeNumber, type CliCommand, type FolderOption } from './options';
import { followCrawl } from './progress';
import { fields, note, paragraphs, plain, plainLines, show } from './terminal';

interface RunOptions {
  control?: boolean;
  notResumedElsewhere?: boolean;
  sitesAreDown?: boolean;
}

interface CrawlOptions extends RunOptions, ListChoice {
  tranco?: string;
  listOf?: number;
  dryRun?: boolean;
  vantage?: string;
  unattended?: boolean;
}

const UNFINISHED = 3;

const NO_CONTROL_HELP = 'make no connectivity checks (test connections to your policy site)';

const CRAWL_HELP = `
A list is CSV, plain text, .xlsx, JSON or JSON Lines, with up to ${formatCount(MAX_LIST_ROWS)} rows.
It may be in a zip or gzip. Each row has a domain or a URL, and may have a rank.
The first Ctrl-C pauses the crawl, and nothing is lost.

Examples:
  canvass crawl --tranco latest
  canvass crawl --tranco latest --sample 1000
  canvass crawl top-1m.csv.zip --top 10000`;

export function addCrawlCommands(program: CliCommand): void {
  addCommand(program, 'crawl [list]', 'check each domain of a list file or a Tranco list for an Agent Card')
    .option(
      '--tranco <latest|date|id>',
      'download a Tranco list: the latest, that of a day such as 2026-10-01, or one by its ID',
    )
    .option(
      '--list-of <id>',
      'crawl the whole list of an earlier crawl again; its --top limit still applies',
      recordId,
    )
    .option('--top <n>', 'check only the n best-ranked names', wholeNumber(1))
    .option(
      '--sample <n>',
      'rehearse on n random domains from each rank range (1-1,000, 1,001-10,000 and so on)',
      wholeNumber(1),
    )
    .option('--seed <n>', 'the seed of the sample (default: a random one)', wholeNumber(0, MAX_SEED))
    .option(
      '--vantage <text>',
      'where the crawl runs, for its edition, such as "university network, Germany"',
    )
    .option(
      '--breakdown <columns>',
      'keep totals for each label in these columns of the list, such as sector,tld',
      columnsIn,
    )
    .option('--dry-run', 'say how the list was read, forecast the load, and send nothing to its sites')
    .addOption(
      new Option(
        '--unattended',
        `for a scheduler: resume an unfinished crawl if there is one, never wait for very long, and exit ${UNFINISHED} unless it finishes`,
      ).conflicts('dryRun'),
    )
    .option('--no-control', NO_CONTROL_HELP)
    .addHelpText('after', CRAWL_HELP)
    .networkOptions()
    .hook('preAction', (crawl) => {
      // An error on the way keeps this code.
      if (crawl.opts<CrawlOptions>().unattended) process.exitCode = UNFINISHED;
    })
    .appAction((app, path: string | undefined, options: CrawlOptions) =>
      (options.unattended ? crawlUnattended : startCrawl)(app, path, options),
    );

  addCommand(
    program,
    'resume',
    'resume a paused crawl, with its last network settings unless you have changed them since',
  )
    .networkOptions()
    .argument('[id]', 'the crawl (default: the latest unfinished one)', recordId)
    .option('--control', 'make connectivity checks again')
    .option('--no-control', NO_CONTROL_HELP)
    .option(
      '--sites-are-down',
      'confirm that the sites for which the crawl was waiting are down, and count their failures',
    )
    .option(
      '--not-resumed-elsewhere',
      'for a restored or copied crawl: confirm that it was not resumed in another folder',
    )
    .appAction(async ({ crawls }, id: number | undefined, options: RunOptions) =>
      followCrawl(crawls, await crawls.resume(id, { ...options, checksConnectivity: options.control })),
    );
}

async function crawlUnattended(app: App, path: string | undefined, options: CrawlOptions): Promise<void> {
  const { crawls } = app;
  const left = crawls.unfinished();
  if (left) {
    // Without the flag, the crawl keeps its last run's choice.
    const running = await crawls.resume(left.id, {
      checksConnectivity: options.control ? undefined : false,
      isUnattended: true,
    });
    note(plain(`Resuming crawl ${left.id}, of ${listLabel(left.list)}. No new crawl is started.`));
    await followCrawl(crawls, running);
  } else await startCrawl(app, path, options);
  if (crawls.get(left?.id).state === 'finished') process.exitCode = 0;
}

async function startCrawl(
  { lists, crawls, studies, doctor }: App,
  path: string | undefined,
  options: CrawlOptions,
): Promise<void> {
  const { tranco, listOf, control, vantage, unattended: isUnattended } = options;
  const [source, another] = [
    path !== undefined && ({ kind: 'file', path } as const),
    tranco !== undefined && ({ kind: 'tranco', id: tranco } as const),
    listOf !== undefined && ({ kind: 'crawl', id: listOf } as const),
  ].filter((given) => given !== false);
  if (!source || another)
    throw badInput(
      'Give one list: a file, --tranco latest, or --list-of with a crawl ID. For example: canvass crawl top-1m.csv',
    );
  if (options.seed !== undefined && !options.sample) throw badInput('--seed can be used only with --sample.');
  if (options.dryRun) {
    const { provenance, reading } = await lists.read(source, options, note);
    const list = { provenance, reading, forecast: studies.forecast({ provenance, reading }) };
    return show(list, ({ forecast }) =>
      paragraphs([describeList(list), plainLines(describeForecast(forecast)), fields(forecast.ethics)]),
    );
  }
  crawls.checkCanStart();
  // The crawl starts whatever the doctor finds: it waits out the same faults when they come later.
  const [list] = await Promise.all([
    lists.read(source, options, note),
    doctor(control).then(describeFindings).then(note),
  ]);
  note(describeList(list));
  await followCrawl(crawls, await crawls.start(list, { checksConnectivity: control, vantage, isUnattended }));
}

function describeList({ provenance, reading }: PreparedList): string {
  const count = sum(reading.ranges, ({ listed }) => listed);
  const { invalid } = reading;
  const unsent = `, of which ${plural(invalid, 'is not a valid public domain', 'are not valid public domains')} and will get no request`;
  return plainLines([
    `${listLabel(provenance)}: ${plural(count, 'name')} to check${invalid > 0 ? unsent : ''}.`,
    ...describeReading(reading),
  ]);
}

export function addDemoCommand(program: CliCommand): void {
  addCommand(
    program,
    'demo',
    'crawl simulated sites on this computer; needs no internet and no set-up',
  ).action(async (options: FolderOption) => {
    const { openDemo } = await import('../app/demo');
    const demo = await openDemo(options.dataDir);
    try {
      const { crawls, folder, lists, site } = demo;
      note('Crawling simulated sites on this computer. Nothing is sent to the internet.\n');
      const [list] = await Promise.all([lists.read({ kind: 'demo' }), site.checkKeyDirectory()]);
      await followCrawl(crawls, await crawls.start(list, { vantage: 'A simulated web on one computer' }));
      note(
        `\n${plain(`The demo's data is separate from yours. See its cards with: canvass cards --data-dir "${folder.root}"`)}`,
      );
    } finally {
      await demo.close();
    }
  });
}
