import cliTruncate from 'cli-truncate';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import type { TextColumn } from '../../shared/basics/format';
import { OUTCOME_COLOURS, type Outcome } from '../../shared/census/outcomes';
import type { Fact } from '../../shared/desk/descriptions';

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

const NUMBER = /^(?:[+−]?[\d,.]+(?:%| ms| s)?|–|)$/;

/** Lines up cells, which must already be safe to print. Columns of numbers are aligned to the right. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const columns = headings.map((heading, index) => ({
    width: rows.reduce(
      (widest, row) => Math.max(widest, stringWidth(row[index] ?? '')),
      stringWidth(heading),
    ),
    isNumeric:
      rows.length > 0 && rows.every((row) => NUMBER.test(stripVTControlCharacters(row[index] ?? ''))),
  }));
  const line = (cells: readonly string[]): string =>
    columns
      .map(({ width, isNumeric }, index) => {
        const cell = cells[index] ?? '';
        const padding = ' '.repeat(width - stringWidth(cell));
        return isNumeric ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd();
  return [...(headings.some(Boolean) ? [dim(line(headings))] : []), ...rows.map(line)].join('\n');
}

/** Labelled lines, with values that are made safe to print. One without a value is left out. */
export function fields(
  rows: readonly (readonly [label: string, value: string | null | undefined])[],
): string {
  const shown = rows.flatMap(([label, value]) => (value ? { label, value } : []));
  const width = Math.max(...shown.map(({ label }) => label.length));
  return shown.map(({ label, value }) => `${dim(label.padEnd(width))}  ${plain(value)}`).join('\n');
}

/** Cuts text to a number of terminal columns. */
export function clipped(text: string, width: number): string {
  // Measuring is slow, and no character takes more than a few code units.
  return cliTruncate(text.slice(0, 20 * width), width);
}

export function described(facts: readonly Fact[]): string {
  const rows = facts.flatMap(([label, lines]): [string, string][] => {
    if (lines.length === 0) return [[label, 'None']];
    const texts = lines.map(({ subject, text }) => (subject ? `${subject.name} · ${text}` : text));
    return texts.map((text, index) => [index === 0 ? label : '', text]);
  });
  return fields(rows);
}

/** A table of columns that the console can show too. */
export function tableOf<Row>(columns: readonly TextColumn<Row>[], rows: readonly Row[]): string {
  const headings = columns.map(({ heading }) => plain(heading));
  return table(
    headings,
    rows.map((row) => columns.map(({ cell }) => plain(cell(row)))),
  );
}
