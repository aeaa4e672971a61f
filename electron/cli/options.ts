import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import type { NetworkSettings } from '../../shared/settings';
import { openServices, type Services } from '../services';
import { defaultDataDir } from '../store/data-folder';

export interface CommonOptions {
  dataDir?: string;
  json?: boolean;
}

export interface NetworkOptions extends CommonOptions {
  dnsServer?: string;
  ca?: string;
  httpsPort?: number;
  allowNet?: string[];
  originInterval?: number;
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+([,_]\d{3})*$/.test(text) ? Number(text.replace(/[,_]/g, '')) : NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(
      `Give a whole number ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`}.`,
    );
  };
}

export const recordId: (text: string) => number = wholeNumber(1);

/** A subcommand, with the options that all take. */
export function addCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option(
      '--data-dir <dir>',
      'the data folder (default: $CANVASS_DATA_DIR, or the one that the desktop app uses)',
    )
    .option('--json', 'print only JSON on standard output');
}

export function withNetworkOptions(command: Command): Command {
  return command
    .optionsGroup('Network options (they change where packets go, never what the rules decide):')
    .option('--dns-server <ip[:port]>', 'resolve names there and nowhere else')
    .option('--ca <file>', 'trust this certificate authority too')
    .option('--https-port <n>', 'dial this port where a URL says 443', wholeNumber(1, 65_535))
    .option(
      '--allow-net <cidr>',
      'permit these non-public addresses (repeatable)',
      (value, earlier: string[] = []) => [...earlier, ...value.split(',')],
    )
    .option(
      '--origin-interval <ms>',
      'the pacing: time between two requests to one origin (default: 1000)',
      wholeNumber(0),
    )
    .optionsGroup('Options:');
}

export function networkOverrides({
  dnsServer,
  ca,
  httpsPort,
  allowNet,
  originInterval,
}: NetworkOptions): Partial<NetworkSettings> {
  const given = {
    dnsServer,
    caFile: ca && resolve(ca),
    httpsPort,
    allowNets: allowNet,
    originIntervalMs: originInterval,
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

export function dataDirOf({ dataDir }: CommonOptions): string {
  return dataDir ?? defaultDataDir();
}

export async function withServices(
  options: CommonOptions,
  work: (services: Services) => void | Promise<void>,
): Promise<void> {
  const services = openServices(dataDirOf(options));
  try {
    await work(services);
  } finally {
    await services.close();
  }
}
