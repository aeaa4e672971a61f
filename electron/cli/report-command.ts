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
}

export function addReportCommand(program: CliCommand): void {
  addCommand(program, 'report', "publish a finished crawl's edition, or write out the one that it has")
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .requiredOption('--out <dir>', 'the folder to write to')
    .option('--new', 'publish another edition, from what is stored now; earlier ones stay as they are')
    .option('--edition <n>', 'write out this earlier edition, by its number or its permanent ID')
    .optionsGroup('Each of these publishes another edition:')
    .option('--since <id>', 'add the change since this earlier crawl', recordId)
    .option('--title <text>', "the edition's title")
    .option('--authors <names>', 'its authors, with semicolons between them')
    .option('--licence <text>', 'its licence, such as "CC BY 4.0"')
    .option('--url <url>', 'where it will be published')
    .appAction(async ({ reports }, id: number | undefined, options: ReportOptions) => {
      const { since, title, authors, licence, url } = options;
      if (options.edition && (id ?? options.new ?? since ?? title ?? authors ?? licence ?? url))
        throw new Problem(
          'bad-input',
          '--edition writes out what was published, and takes no crawl ID, --new, --since or citation.',
        );
      const citation = { title, authors: authors?.split(';'), licence, url };
      const { edition } = reports.edition(
        options.edition ?? (await reports.publish(id, options.new ?? false, { since, citation })),
      );
      const files = writeFiles(options.out, await reports.filesOf(edition.id));
      warn(edition.warnings);
      if (!edition.sight)
        note(
          'This edition is from an earlier release. For sight, the funnel and groups, publish another with --new.',
        );
      show(options, { ...edition, files }, () =>
        plainLines([
          ...edition.findings,
          `The edition's permanent ID, for citing, is ${edition.uid}.`,
          `Edition ${edition.id}, of crawl ${edition.crawlId}, as published ${formatTime(edition.publishedAt)}:`,
          ...files,
        ]),
      );
    });
}
