import { Problem } from '../../shared/basics/errors';
import { formatTime } from '../../shared/basics/format';
import { writeFiles } from './files';
import { addCommand, recordId, show, type CliCommand, type CommonOptions } from './options';
import { note, plainLines, warn } from './terminal';

interface ReportOptions extends CommonOptions {
  out: string;
  new?: boolean;
  edition?: string;
  since?: number;
  title?: string;
  authors?: string;
  licence?: string;
  url?: string;
  vantage?: string;
}

export function addReportCommand(program: CliCommand): void {
  addCommand(
    program,
    'report',
    "write a finished crawl's edition: a fixed report with its data, created on first use",
  )
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <dir>', 'the folder to write to')
    .option('--new', 'create a new edition from what is stored now; earlier ones stay as they are')
    .option('--edition <n>', 'write out this earlier edition, by its number or its permanent ID')
    .optionsGroup('Each of these creates a new edition:')
    .option('--since <id>', 'add the change since this earlier crawl', recordId)
    .option('--title <text>', "the edition's title")
    .option('--authors <names>', 'its authors, with semicolons between them')
    .option('--licence <text>', 'its licence, such as "CC BY 4.0"')
    .option('--url <url>', 'where it will be published')
    .option('--vantage <text>', 'where the crawl ran, if that was not given when it started')
    .appAction(async ({ reports }, id: number | undefined, options: ReportOptions) => {
      const { since, title, authors, licence, url, vantage } = options;
      if (options.edition && (id ?? options.new ?? since ?? title ?? authors ?? licence ?? url ?? vantage))
        throw new Problem(
          'bad-input',
          '--edition writes an existing edition, so it cannot be combined with a crawl ID, --new, --since, --vantage or citation options.',
        );
      const citation = { title, authors: authors?.split(';'), licence, url };
      const { edition } = reports.edition(
        options.edition ??
          (await reports.createEdition(id, options.new ?? false, { since, citation, vantage })),
      );
      const files = writeFiles(options.out, await reports.filesOf(edition.id));
      warn(edition.warnings);
      if (!edition.sight)
        note('Create a new edition with --new to add the visibility, validity and duplicate figures.');
      show(options, { ...edition, files }, () =>
        plainLines([
          ...edition.findings,
          `The edition's permanent ID, for citing, is ${edition.uid}.`,
          `Edition ${edition.id}, of crawl ${edition.crawlId}, created ${formatTime(edition.publishedAt)}:`,
          ...files,
        ]),
      );
    });
}
