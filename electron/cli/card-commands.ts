import { Option } from 'commander';
import { existsSync } from 'node:fs';
import { badInput, Problem } from '../../shared/basics/errors';
import { formatCount, quote, type TextColumn } from '../../shared/basics/format';
import {
  cardInFile,
  coversAll,
  describeSignature,
  describeValidation,
  MAX_CARD_FILE_BYTES,
  type CardSource,
  type SignatureResult,
  type ValidateOptions,
  type Validation,
} from '../../shared/cards/validation';
import { describeUnfinished } from '../../shared/crawls/crawls';
import { withoutPassword } from '../../shared/probes/trace';
import type { App } from '../app/app';
import { isPublicName, nameIn } from '../base/names';
import { cardAsFlatJson, cardAsJson } from '../cards/card-export';
import { printData, readInput, readText } from './files';
import { addCommand, recordId, type CliCommand } from './options';
import {
  bold,
  clipped,
  dim,
  note,
  output,
  paragraphs,
  plain,
  plainLines,
  print,
  printJson,
  printJsonText,
  show,
  tableOf,
  warn,
} from './terminal';

interface CardsOptions {
  search?: string;
  csv?: boolean;
  full?: boolean;
  flat?: boolean;
}

export function addCardCommands(program: CliCommand): void {
  addCommand(program, 'cards', 'list the cards that a crawl found')
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .option(
      '--search <words>',
      'only cards whose domain, name, description or skills have these words or "quoted phrases"',
    )
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addOption(new Option('--full', 'print JSON, with each card itself under "card"').implies({ json: true }))
    .addOption(
      new Option(
        '--flat',
        'as --full, with "card" and "capabilities" as text, for tools that need one type per column',
      ).implies({ json: true, full: true }),
    )
    .appAction(listCards);

  addCommand(
    program,
    'validate <cards...>',
    'check cards against A2A v1.0 or v0.3, from files, URLs or domains; an invalid one exits 1',
  )
    .option('--strict', 'exit 1 for warnings too')
    .choice('--as <version>', "check against this version, and not the card's own", ['1.0', '0.3'])
    .option('--verify', 'verify its signatures too, with the keys at the URL that each one names (its jku)')
    .option('--key <file>', 'verify them with this JWK, JWK set or PEM instead')
    .networkOptions()
    .appAction(validateAll);
}

async function listCards(
  { crawls, cards }: App,
  id: number | undefined,
  { search, csv, full, flat }: CardsOptions,
): Promise<void> {
  const crawl = crawls.get(id);
  warn([describeUnfinished(crawl)]);
  if (csv) return printData(await cards.export({ crawlId: crawl.id, search }, 'csv'));
  const found = await cards.all(crawl.id, search);
  if (output.isJson)
    return found.forEach(({ card, body }) =>
      full ? printJsonText((flat ? cardAsFlatJson : cardAsJson)(card, body())) : printJson(card),
    );
  if (found.length === 0)
    return print(search ? `No card of crawl ${crawl.id} matches.` : `Crawl ${crawl.id} has no cards.`);
  const text = (value: string | null, width: number): string => clipped(plain(value ?? ''), width);
  const columns: TextColumn<(typeof found)[number]>[] = [
    { heading: crawl.list.isRanked === false ? 'Row' : 'Rank', cell: ({ card }) => formatCount(card.rank) },
    { heading: 'Domain', cell: ({ card }) => card.domain },
    { heading: 'Shape', cell: ({ card }) => card.shape.replace('card-', '') },
    { heading: 'Name', cell: ({ card }) => text(card.name, 36) },
    { heading: 'Skills', cell: ({ card }) => String(card.skills) },
    { heading: 'Bindings', cell: ({ card }) => text(card.bindings.join(' '), 20) },
    { heading: 'Provider', cell: ({ card }) => text(card.provider, 28) },
  ];
  print(tableOf(columns, found));
}

interface CommandOptions extends ValidateOptions {
  verify?: boolean;
  key?: string;
  strict?: boolean;
}

const isFile = (subject: string): boolean =>
  subject === '-' ||
  existsSync(subject) ||
  (!subject.includes('://') && /\.json$|^[./]/i.test(subject)) ||
  !isPublicName(nameIn(subject));

/** Null for a public site's own address, which stands for the card that the census would find there. */
function exactUrlIn(subject: string): URL | null {
  if (!/^https?:\/\//i.test(subject)) return null;
  if (!URL.canParse(subject)) throw badInput(`${quote(withoutPassword(subject))} is not a valid URL.`);
  const url = new URL(withoutPassword(subject));
  const isSite = url.pathname === '/' && !url.search && !url.port && isPublicName(nameIn(subject));
  return isSite ? null : url;
}

async function read({ cards }: App, subject: string): Promise<CardSource> {
  const url = exactUrlIn(subject);
  if (!url && isFile(subject)) return cardInFile(await readInput(subject, MAX_CARD_FILE_BYTES));
  const fetched = url ? { ...(await cards.fetchUrl(url)), caveats: [] } : await cards.fetch(subject);
  for (const line of [`This is the card at ${fetched.url}.`, ...fetched.caveats]) note(plain(line));
  return fetched;
}

/** One that cannot be read does not keep the others from being checked. */
async function validateAll(app: App, subjects: string[], options: CommandOptions): Promise<void> {
  const supplied = options.key ? await readText(options.key, MAX_CARD_FILE_BYTES) : null;
  for (const subject of subjects) {
    try {
      const card = await read(app, subject);
      const source = subject.includes('://') ? withoutPassword(subject) : subject;
      const validation = app.cards.validate(card, options);
      const verification =
        options.verify || supplied !== null ? await app.cards.verify(card.text, supplied) : null;
      show({ source, ...validation, verification }, () =>
        paragraphs([describe(source, validation), verification && describeSignatures(verification)]),
      );
      const failsStrict =
        options.strict && validation.findings.some(({ severity }) => severity === 'warning');
      const failsVerification =
        verification !== null && (verification.length === 0 || !verification.every(coversAll));
      if (!validation.valid || failsStrict || failsVerification) process.exitCode = 1;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      note(`canvass: ${plain(error.message)}`);
      process.exitCode = 1;
    }
  }
}

function describe(source: string, validation: Validation): string {
  const findings = validation.findings.map(
    ({ severity, path, message, fix, rule, line, column }) =>
      `${severity.padEnd(7)}  ${bold(plain(path))}  ${dim(`${rule}  ${plain(source)}:${line}:${column}`)}\n         ${plain(`${message} ${fix}`)}`,
  );
  return [bold(`${plain(source)}: ${describeValidation(validation)}`), ...findings].join('\n');
}

function describeSignatures(results: readonly SignatureResult[]): string {
  const lines = results.map(
    (result) => `${describeSignature(result)} ${result.message} ${result.meaning ?? ''}`,
  );
  return plainLines(lines) || 'The card has no signature to verify.';
}
