import { Option } from 'commander';
import { existsSync } from 'node:fs';
import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import {
  MAX_CARD_FILE_BYTES,
  cardInFile,
  coversAll,
  describeSignature,
  describeValidation,
  type SignatureResult,
  type Validation,
  type ValidateOptions,
  type CardSource,
} from '../../shared/cards/validation';
import { withoutPassword } from '../../shared/probes/trace';
import { isPublicName, nameIn } from '../base/names';
import type { App } from '../app/app';
import { readInput, readText } from './files';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { bold, dim, note, paragraphs, plain, plainLines } from './terminal';

interface CommandOptions extends CommonOptions, ValidateOptions {
  verify?: boolean;
  key?: string;
  strict?: boolean;
}

export function addValidateCommand(program: CliCommand): void {
  addCommand(
    program,
    'validate <cards...>',
    'check cards against A2A v1.0 or v0.3, from files, URLs or domains; an invalid one exits 1',
  )
    .option('--strict', 'exit 1 for warnings too')
    .addOption(
      new Option('--as <version>', "check against this version, and not the card's own").choices([
        '1.0',
        '0.3',
      ]),
    )
    .option('--verify', 'verify its signatures too, with the keys at the URL that each one names (its jku)')
    .option('--key <file>', 'verify them with this JWK, JWK set or PEM instead')
    .networkOptions()
    .appAction(validateAll);
}

const isFile = (subject: string): boolean =>
  subject === '-' ||
  existsSync(subject) ||
  (!subject.includes('://') && /\.json$|^[./]/i.test(subject)) ||
  !isPublicName(nameIn(subject));

/** Null for a public site's own address, which stands for the card that the census would find there. */
function exactUrlIn(subject: string): URL | null {
  if (!/^https?:\/\//i.test(subject)) return null;
  if (!URL.canParse(subject))
    throw new Problem('bad-input', `${quote(withoutPassword(subject))} is not a valid URL.`);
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
      show(options, { source, ...validation, verification }, () =>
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
