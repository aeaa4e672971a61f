import { asHar, harFileName } from '../../shared/probes/trace-export';
import { botOf } from '../identity/bot';
import { HOW_TO_SET_IDENTITY } from '../identity/identities';
import { VERSION } from '../base/package-info';
import type { App } from '../app/app';
import { writeFiles } from './files';
import { addCommand, show, type CliCommand, type CommonOptions } from './options';
import { describeProbe } from './probe-view';
import { note, plain } from './terminal';

interface ProbeOptions extends CommonOptions {
  verbose?: boolean;
  save?: boolean;
  har?: string;
}

export function addProbeCommand(program: CliCommand): void {
  addCommand(
    program,
    'probe <names...>',
    'check single domains as a crawl would, and explain why each card is or is not counted',
  )
    .option('-v, --verbose', 'show timings, the certificate, headers and the start of each body')
    .option('--save', 'save the probe, so that the console can open it')
    .option('--har <dir>', 'write the requests of each probe there as a HAR (HTTP Archive) file')
    .addHelpText(
      'after',
      '\nA finding about a site exits 0. After a local network problem there is no verdict, and the exit code is 1.',
    )
    .networkOptions()
    .appAction(probe);
}

async function probe(
  { probes, settings: { identities } }: App,
  names: string[],
  options: ProbeOptions,
): Promise<void> {
  if (!identities.get())
    note(
      `There is no identity, so this probe goes out unsigned as ${botOf(identities.credentials()).userAgent}. ${HOW_TO_SET_IDENTITY}\n`,
    );
  for (const [index, done] of probes.runAll(names).entries()) {
    const result = await done;
    show(options, result, () => `${index > 0 ? '\n' : ''}${describeProbe(result, options.verbose ?? false)}`);
    if (options.save) note(plain(`Saved the probe of ${result.domain} as number ${probes.save(result)}.`));
    if (options.har)
      note(
        plain(`Wrote ${writeFiles(options.har, { [harFileName(result)]: asHar(result, VERSION) }).join()}`),
      );
    if (result.outcome === null) process.exitCode = 1;
  }
}
