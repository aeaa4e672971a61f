import type { Command } from 'commander';
import { CASE_KIND_LABELS } from '../../shared/cases';
import { NOTHING_STORED, SIGNATURE_VERDICTS, type Holdings, type Lookup } from '../../shared/desk';
import { Problem } from '../../shared/errors';
import { formatCount, formatTime } from '../../shared/format';
import { describeCover } from '../../shared/opt-outs';
import { receiptLines } from '../../shared/receipt';
import type { Services } from '../services';
import { readInput } from './files';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { fields } from './table';
import { bold, plain, print, printJson } from './terminal';

interface RemoveOptions extends CommonOptions {
  yes?: boolean;
  optOut: boolean;
  case?: number;
}

interface SignatureOptions extends CommonOptions {
  host?: string;
  time?: string;
  case?: number;
}

const MAX_HEADER_BYTES = 100_000;

export function addDeskCommands(program: Command): void {
  addCommand(program, 'lookup <name>', 'show all that is held on a domain, a URL or an email address').action(
    (name: string, options: CommonOptions) =>
      withServices(options, async ({ records }) => {
        const lookup = await records.lookUp(name);
        if (options.json) printJson(lookup);
        else print(describeLookup(lookup));
      }),
  );

  addCommand(
    program,
    'remove <name>',
    "erase a site's cards, saved probes and audit entries, and opt it out; totals do not change",
  )
    .option('--yes', 'go ahead; without this, only the preview is shown')
    .option('--no-opt-out', 'let later crawls visit the site')
    .option('--case <id>', 'record it in this case', recordId)
    .action((name: string, options: RemoveOptions) =>
      withServices(options, (services) => remove(services, name, options)),
    );

  addCommand(
    program,
    'was-this-us <file>',
    "check the signature in headers from a site's log; - reads standard input",
  )
    .option('--host <host>', 'the host that got the request (default: the Host header)')
    .option('--time <time>', 'the logged time, with its zone')
    .option('--case <id>', 'record the answer in this case', recordId)
    .action((file: string, { host = '', time = '', ...options }: SignatureOptions) =>
      withServices(options, async ({ signatureChecks }) => {
        const headers = (await readInput(file, MAX_HEADER_BYTES)).toString();
        const answer = signatureChecks.check({ headers, host, time }, options.case);
        if (options.json) printJson(answer);
        else print(`${bold(SIGNATURE_VERDICTS[answer.verdict])}. ${plain(answer.explanation)}`);
      }),
    );
}

function holdingRows({ cards, probes, visits }: Holdings): [string, string][] {
  return [
    ...visits.map(({ id, host, requests }): [string, string] => [
      'Visit',
      `${id}: ${requests} audit entries for ${host}`,
    ]),
    ...cards.map(({ domain, crawlId, fetchedAt }): [string, string] => [
      'Card',
      `${domain} in crawl ${crawlId}, ${formatTime(fetchedAt)}`,
    ]),
    ...probes.map(({ domain, savedAt }): [string, string] => [
      'Saved probe',
      `${plain(domain)}, ${formatTime(savedAt)}`,
    ]),
  ];
}

function describeLookup(lookup: Lookup): string {
  const { name, optOut, ranks, cases, cards, parent } = lookup;
  const rows = fields([
    [
      'Opted out',
      optOut ? `since ${optOut.requestedOn}, by the entry that covers ${describeCover(optOut)}` : 'no',
    ],
    ...ranks.map(({ list, rank }) => ['Rank', `${formatCount(rank)} in ${plain(list)}`] as const),
    ...holdingRows(lookup),
    ...cases.map(({ id, kind, state }) => ['Case', `${id}: ${CASE_KIND_LABELS[kind]}, ${state}`] as const),
  ]);
  return [
    bold(name),
    rows,
    cards.length === 0 && `No card is stored. ${NOTHING_STORED}`,
    parent && `Lists hold registrable domains, so look up ${parent} too.`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function remove({ removals }: Services, name: string, options: RemoveOptions): Promise<void> {
  if (!options.yes) {
    const preview = removals.preview(name);
    const rows = [
      ...holdingRows(preview),
      ...preview.backups.map((path): [string, string] => ['Also from', plain(path)]),
    ];
    if (options.json) printJson(preview);
    else print(rows.length > 0 ? fields(rows) : `Nothing is stored for ${preview.name}.`);
    throw new Problem(
      'bad-input',
      `Nothing was removed. To remove this for good${options.optOut ? ` and opt out ${preview.name}` : ''}, add --yes.`,
    );
  }
  const receipt = await removals.remove(name, { optOut: options.optOut, caseId: options.case });
  if (options.json) printJson(receipt);
  else print(receiptLines(receipt).map(plain).join('\n'));
  if (receipt.problems.length > 0) process.exitCode = 1;
}
