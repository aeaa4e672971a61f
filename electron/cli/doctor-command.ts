import type { Command } from 'commander';
import type { Finding } from '../../shared/checkup';
import type { NetworkSettings } from '../../shared/settings';
import { examine } from '../crawl/doctor';
import type { Services } from '../services';
import {
  addCommand,
  networkOverrides,
  withNetworkOptions,
  withServices,
  type CommonOptions,
  type NetworkOptions,
} from './options';
import { note, plain, print, printJson } from './terminal';

const MARKS: Record<Finding['level'], string> = { ok: '✓', warning: '!', problem: '✗' };

function describeFindings(findings: readonly Finding[]): string {
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  return findings
    .flatMap(({ subject, level, message, remedy }) => [
      `${MARKS[level]} ${subject.padEnd(width)}  ${message}`,
      ...(remedy ? [`${' '.repeat(width + 4)}${remedy}`] : []),
    ])
    .map(plain)
    .join('\n');
}

/** Prints a check-up, and makes the process fail if it found a problem. */
export function reportFindings(findings: readonly Finding[], { json }: CommonOptions): void {
  const healthy = findings.every(({ level }) => level !== 'problem');
  if (json) printJson({ ok: healthy, findings });
  else print(describeFindings(findings));
  if (!healthy) process.exitCode = 1;
}

/** The crawl starts whatever this finds: it waits out the same faults when they come later. */
export async function checkBeforeCrawl(services: Services, settings: NetworkSettings): Promise<void> {
  note(describeFindings(await examine(services, settings)));
}

export function addDoctorCommand(program: Command): void {
  withNetworkOptions(
    addCommand(program, 'doctor', 'check the identity, resolver, file limit, disk space and database'),
  ).action((options: NetworkOptions) =>
    withServices(options, async (services) =>
      reportFindings(await examine(services, services.networkSettings(networkOverrides(options))), options),
    ),
  );
}
