import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { Problem } from '../../shared/errors';
import { servedCardText } from '../../shared/trace';
import {
  MAX_CARD_FILE_BYTES,
  describeValidation,
  type SignatureResult,
  type Validation,
} from '../../shared/validation';
import { verdictText } from '../../shared/verdict';
import { isPublicName, nameIn } from '../census/names';
import type { Services } from '../services';
import { readInput } from './files';
import {
  addCommand,
  networkOverrides,
  withNetworkOptions,
  withServices,
  type NetworkOptions,
} from './options';
import { bold, dim, plain, print, printJson } from './terminal';

interface ValidateOptions extends NetworkOptions {
  verify?: boolean;
  key?: string;
}

export function addValidateCommand(program: Command): void {
  const command = addCommand(
    program,
    'validate <file-or-domain>',
    'check a card against A2A v1.0 or v0.3; an invalid one exits 1',
  )
    .option('--verify', "verify its signatures too, with the keys at each one's jku")
    .option('--key <file>', 'verify them with this JWK, JWK set or PEM instead');
  withNetworkOptions(command).action((subject: string, options: ValidateOptions) =>
    withServices(options, (services) => validate(services, subject, options)),
  );
}

async function cardText(
  { prober, networkSettings }: Services,
  subject: string,
  options: ValidateOptions,
): Promise<string> {
  const isFile =
    subject === '-' ||
    existsSync(subject) ||
    (!subject.includes('://') && /\.json$|^[./]/i.test(subject)) ||
    !isPublicName(nameIn(subject));
  if (isFile) return (await readInput(subject, MAX_CARD_FILE_BYTES)).toString();
  const [probe] = await Promise.all(
    prober.start([subject], networkSettings(networkOverrides(options))).map(({ done }) => done),
  );
  const text = probe && servedCardText(probe);
  if (typeof text === 'string') return text;
  throw new Problem(
    'not-found',
    probe ? verdictText(probe).replaceAll('\n', ' ') : `${subject} was not probed.`,
  );
}

async function validate(services: Services, subject: string, options: ValidateOptions): Promise<void> {
  const text = await cardText(services, subject, options);
  const supplied = options.key ? (await readInput(options.key, MAX_CARD_FILE_BYTES)).toString() : null;
  const { validateCard } = await import('../cards/validate');
  const validation = validateCard(text);
  const verification =
    options.verify || supplied
      ? await services.verifyCard(text, supplied, services.networkSettings(networkOverrides(options)))
      : null;
  if (options.json) printJson({ ...validation, verification });
  else
    print(
      [describe(validation), verification && describeSignatures(verification)].filter(Boolean).join('\n\n'),
    );
  const failsVerification =
    verification !== null && (verification.length === 0 || verification.some(({ verified }) => !verified));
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
    ({ index, verified, message, meaning }) =>
      `Signature ${index + 1} is ${verified ? 'verified' : 'NOT verified'}. ${message} ${meaning ?? ''}`,
  );
  return lines.map(plain).join('\n') || 'The card has no signature to verify.';
}
