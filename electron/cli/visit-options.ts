import { Option } from 'commander';
import type { PageCapture, Scope } from '../../shared/visits/visits';
import type { StartOptions } from '../app/visits';
import { writeFiles } from './files';
import { wholeNumber, type CliCommand, type CommonOptions } from './options';
import { askAtTerminal } from './terminal-questions';

/** What `visit` and `browser` both take. */
export interface VisitFlags extends CommonOptions {
  out?: string;
  scope: Scope;
  approve?: string[];
  expect?: number;
  textOnly?: boolean;
}

export function withVisitOptions(command: CliCommand): CliCommand {
  return command
    .option('--out <dir>', "save each page's text and screenshot there")
    .option('--text-only', 'skip images, fonts and media, which is faster and lighter on the site')
    .addOption(
      new Option('--scope <scope>', 'act allows requests that change something, after you confirm each one')
        .choices(['read', 'act'])
        .default('read'),
    )
    .option(
      '--approve <template...>',
      'requests that need no confirmation, such as "POST https://example.org/search*"',
    )
    .option(
      '--expect <n>',
      'how many requests you expect an origin to get, for when consent is asked',
      wholeNumber(1),
    )
    .networkOptions();
}

export function visitOptionsOf({
  scope,
  approve = [],
  expect,
  textOnly,
}: VisitFlags): Omit<StartOptions, 'urls'> {
  const ask = process.stdin.isTTY ? askAtTerminal : undefined;
  return { scopes: [scope], templates: approve, expectedRequests: expect, textOnly, ask };
}

/** Returns the paths that it wrote. `index` counts from 0. */
export function savePage(folder: string, page: PageCapture, index: number): string[] {
  const { url, text, screenshot, addresses, isOnlyShown } = page;
  if (text === null || isOnlyShown) return [];
  const stem = `${index + 1}-${new URL(url).hostname}`;
  return writeFiles(folder, {
    [`${stem}.txt`]: [text, ...addresses.map((address) => `mailto:${address}`)].join('\n'),
    ...(screenshot !== null && { [`${stem}.png`]: Buffer.from(screenshot, 'base64') }),
  });
}
