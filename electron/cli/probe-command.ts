import type { Command } from 'commander';
import { asHar, harFileName } from '../../shared/trace-export';
import { nameIn } from '../census/names';
import { HOW_TO_SET_IDENTITY } from '../identity/identities';
import { VERSION } from '../package-info';
import type { Services } from '../services';
import { writeFiles } from './files';
import {
  addCommand,
  networkOverrides,
  withNetworkOptions,
  withServices,
  type NetworkOptions,
} from './options';
import { describeProbe } from './probe-view';
import { note, plain, print, printJson } from './terminal';

interface ProbeOptions extends NetworkOptions {
  verbose?: boolean;
  save?: boolean;
  har?: string;
}

export function addProbeCommand(program: Command): void {
  const command = addCommand(
    program,
    'probe <names...>',
    "run a crawl's check on some domains, and explain each verdict",
  )
    .option('-v, --verbose', 'show timings, the certificate, headers and the start of each body')
    .option('--save', 'keep the trace, to open in the console')
    .option('--har <dir>', 'write each trace there as a HAR file, to share')
    .addHelpText(
      'after',
      "\nA finding about a site exits 0. If this machine's own network failed, there is no verdict, and the exit code is 1.",
    );
  withNetworkOptions(command).action((names: string[], options: ProbeOptions) =>
    withServices(options, (services) => probe(services, names, options)),
  );
}

async function probe(services: Services, names: string[], options: ProbeOptions): Promise<void> {
  const { identities, prober, savedProbes } = services;
  if (!identities.get())
    note(
      `There is no identity, so this probe goes out unsigned as ${identities.bot().userAgent}. ${HOW_TO_SET_IDENTITY}\n`,
    );
  const probes = prober.start(names, services.networkSettings(networkOverrides(options)));
  for (const [index, { done }] of probes.entries()) {
    const result = await done;
    if (options.json) printJson(result);
    else print(`${index > 0 ? '\n' : ''}${describeProbe(result, options.verbose ?? false)}`);
    if (options.save)
      note(
        plain(
          `Saved the probe of ${result.domain} as number ${savedProbes.save(nameIn(result.domain), result)}.`,
        ),
      );
    if (options.har)
      note(
        plain(`Wrote ${writeFiles(options.har, { [harFileName(result)]: asHar(result, VERSION) }).join()}`),
      );
    if (result.outcome === null) process.exitCode = 1;
  }
}
