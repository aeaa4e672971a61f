import type { Finding } from '../../shared/crawls/doctor';
import { addCommand, type CliCommand } from './options';
import { plain, show } from './terminal';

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
export function reportFindings(findings: readonly Finding[]): void {
  const healthy = findings.every(({ level }) => level !== 'problem');
  show({ ok: healthy, findings }, () => describeFindings(findings));
  if (!healthy) process.exitCode = 1;
}

export function addDoctorCommand(program: CliCommand): void {
  addCommand(
    program,
    'doctor',
    'check that this computer is ready for a crawl: identity, key directory, DNS, HTTPS, open-file limit, disk and database',
  )
    .networkOptions()
    .appAction(async ({ doctor }) => reportFindings(await doctor()));
}
