import type { Command } from 'commander';
import type { NetworkSettings } from '../../shared/settings';
import { runDoctor } from '../crawl/doctor';
import type { Services } from '../services';
import { describeFindings, reportFindings } from './findings-view';
import {
  addCommand,
  networkOverrides,
  withNetworkOptions,
  withServices,
  type NetworkOptions,
} from './options';
import { note } from './terminal';

/** The crawl starts whatever this finds: it waits out the same faults when they come later. */
export async function checkBeforeCrawl(services: Services, settings: NetworkSettings): Promise<void> {
  note(describeFindings(await runDoctor(services, settings)));
}

export function addDoctorCommand(program: Command): void {
  withNetworkOptions(
    addCommand(program, 'doctor', 'check the identity, resolver, file limit, disk space and database'),
  ).action((options: NetworkOptions) =>
    withServices(options, async (services) =>
      reportFindings(await runDoctor(services, services.networkSettings(networkOverrides(options))), options),
    ),
  );
}
