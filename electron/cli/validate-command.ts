import { existsSync } from 'node:fs';
import {
  MAX_CARD_FILE_BYTES,
  cardInFile,
  coversAll,
  describeSignature,
  describeValidation,
  type SignatureResult,
  type Validation,
} from '../../shared/cards/validation';
import { isPublicName, nameIn } from '../base/names';
import type { App } from '../app/app';
import { readInput, readText } from './files';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { bold, dim, note, paragraphs, plain, plainLines } from './terminal';

interface ValidateOptions extends CommonOptions {
  verify?: boolean;
  key?: string;
}

export function addValidateCommand(program: CliCommand): void {
  addCommand(
    program,
    'validate <file-or-domain>',
    'check a card against A2A v1.0 or v0.3; an invalid one exits 1',
  )
    .option('--verify', 'verify its signatures too, with the keys at the URL that each one names (its jku)')
    .option('--key <file>', 'verify them with this JWK, JWK set or PEM instead')
    .networkOptions()
    .appAction(validate);
}

const isFile = (subject: string): boolean =>
  subject === '-' ||
  existsSync(subject) ||
  (!subject.includes('://') && /\.json$|^[./]/i.test(subject)) ||
  !isPublicName(nameIn(subject));

async function validate({ cards }: App, subject: string, options: ValidateOptions): Promise<void> {
  const fetched = isFile(subject) ? null : await cards.fetch(subject);
  const source = fetched ?? cardInFile(await readInput(subject, MAX_CARD_FILE_BYTES));
  if (fetched)
    for (const line of [`This is the card at ${fetched.url}.`, ...fetched.caveats]) note(plain(line));
  const supplied = options.key ? await readText(options.key, MAX_CARD_FILE_BYTES) : null;
  const validation = cards.validate(source);
  const verification = options.verify || supplied !== null ? await cards.verify(source.text, supplied) : null;
  show(options, { ...validation, verification }, () =>
    paragraphs([describe(validation), verification && describeSignatures(verification)]),
  );
  const failsVerification =
    verification !== null && (verification.length === 0 || !verification.every(coversAll));
  if (!validation.valid || failsVerification) process.exitCode = 1;
}

function describe(validation: Validation): string {
  const findings = validation.findings.map(
    ({ severity, path, message, fix, rule }) =>
      `${severity.padEnd(7)}  ${bold(plain(path))}  ${dim(rule)}\n         ${plain(`${message} ${fix}`)}`,
  );
  return [bold(describeValidation(validation)), ...findings].join('\n');
}

function describeSignatures(results: readonly SignatureResult[]): string {
  const lines = results.map(
    (result) => `${describeSignature(result)} ${result.message} ${result.meaning ?? ''}`,
  );
  return plainLines(lines) || 'The card has no signature to verify.';
}
