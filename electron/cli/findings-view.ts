import type { Finding } from '../../shared/crawls/doctor';
import type { CommonOptions } from './options';
import { plain, print, printJson } from './terminal';

const MARKS: Record<Finding['level'], string> = { ok: '✓', warning: '!', problem: '✗' };

export function describeFindings(findings: readonly Finding[]): string {
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  return findings
    .flatMap(({ subject, level, message, remedy }) => [
      `${MARKS[level]} ${subject.padEnd(width)}  ${message}`,
      ...(remedy ? [`${' '.repeat(width + 4)}${remedy}`] : []),
    ])
    .map(plain)
    .join('\n');
}

/** Prints them, and makes the process fail if one is a problem. */
export function reportFindings(findings: readonly Finding[], { json }: CommonOptions): void {
  const healthy = findings.every(({ level }) => level !== 'problem');
  if (json) printJson({ ok: healthy, findings });
  else print(describeFindings(findings));
  if (!healthy) process.exitCode = 1;
}
