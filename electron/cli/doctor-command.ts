import type { Command } from 'commander';
import { reportFindings } from './findings-view';
import { addCommand, withApp, withNetworkOptions, type CommonOptions } from './options';

export function addDoctorCommand(program: Command): void {
  withNetworkOptions(
    addCommand(
      program,
      'doctor',
      'check the identity, key directory, resolver, HTTPS, file limit, disk space and database',
    ),
  ).action(withApp(async ({ doctor }, options: CommonOptions) => reportFindings(await doctor(), options)));
}
