import type { Outcome } from '../../shared/census/outcomes';
import { OUTCOME_COLOURS } from '../../shared/census/outcomes';

/** Control characters, and those that reverse the direction of text. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Makes a site's or a user's text harmless to a terminal. */
export function plain(text: string): string {
  return text.replace(UNSAFE, escaped);
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** For what is not the result: it goes to standard error, and leaves `--json` output clean. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** JSON escapes the ASCII controls itself, but not the others. */
export function printJsonText(json: string): void {
  print(json.replaceAll('\t', ' ').replace(UNSAFE, escaped));
}

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

/** Set from `--json` before a command runs. */
export const output = { isJson: false };

/** Prints a result as JSON, with a line for each item of a list, or else as its description. */
export function show<Result>(result: Result, describe: (result: Result) => string): void {
  if (output.isJson) [result].flat().forEach(printJson);
  else print(describe(result));
}

type Style = (text: string) => string;

function style(code: string): Style {
  return (text) =>
    process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${code}m${text}\x1b[0m` : text;
}

export const bold: Style = style('1');
export const dim: Style = style('2');

/** The nearest in the 6×6×6 cube, which every colour terminal has. */
function ansiColour(hex: string): number {
  const levels = Buffer.from(hex.slice(1), 'hex').map((value) => Math.max(0, Math.round((value - 55) / 40)));
  return 16 + levels.reduce((index, level) => 6 * index + level);
}

export function inColourOf(outcome: Outcome, text: string): string {
  return style(`38;5;${ansiColour(OUTCOME_COLOURS[outcome])}`)(text);
}

/** As `plain`, but the breaks between the lines stay. */
export function plainLines(text: string | readonly string[]): string {
  return (typeof text === 'string' ? text.split(/\r?\n/) : text).map(plain).join('\n');
}

/** One that is empty is left out. */
export function paragraphs(texts: readonly (string | false | null)[]): string {
  return texts.filter(Boolean).join('\n\n');
}

export function warn(warnings: readonly (string | null)[]): void {
  for (const warning of warnings) if (warning) note(plain(`Warning: ${warning}`));
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A wrapper such as npx passes on the Ctrl-C that this process has already had. */
const SAME_KEYPRESS_MS = 300;

/** The first request to stop calls `stopGently`. A second ends the process at once. */
export function onStopSignal(stopGently: () => void): void {
  let firstAt: number | null = null;
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      if (firstAt === null) stopGently();
      firstAt ??= performance.now();
      if (performance.now() - firstAt > SAME_KEYPRESS_MS) process.exit(130);
    });
  }
}
