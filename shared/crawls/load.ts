import { sum } from '../basics/collections';
import { formatBytes, plural } from '../basics/format';
import type { SiteLoad } from './conditions';
import type { CrawlSummary } from './crawls';

export interface CrawlLoad extends SiteLoad {
  /** Test connections to the operator's own site. */
  connectivityChecks: number;
  /** Queries for random names, which test the resolver. */
  dnsChecks: number;
  /** False if the crawl was cut off, and so lost the counts of its last moments. */
  isExact: boolean;
}

/** Over all the runs. Null if it was not recorded from the start. */
export function loadOf({ runs, cdns, interruptions }: CrawlSummary): CrawlLoad | null {
  // A run that died before its first write has no conditions, and sent nothing.
  const conditions = runs.flatMap((run) => run.conditions ?? []);
  const loads = conditions.flatMap(({ load }) => load ?? []);
  if (!cdns || loads.length < conditions.length) return null;
  const total = (key: keyof (typeof loads)[number]): number => sum(loads, (load) => load[key]);
  return {
    requests: total('requests'),
    connections: total('connections'),
    bytes: total('bytes'),
    peakAddressRate: Math.max(0, ...loads.map(({ peakAddressRate }) => peakAddressRate)),
    connectivityChecks: sum(conditions, ({ control }) => control.made),
    dnsChecks: total('dnsChecks'),
    isExact: !interruptions.some(({ kind }) => kind === 'crash' || kind === 'restore'),
  };
}

export function describeLoad({ requests, connections, bytes, isExact }: CrawlLoad): string {
  return `${isExact ? '' : 'At least '}${plural(requests, 'request')}, ${plural(connections, 'connection attempt')}, and ${formatBytes(bytes)} received`;
}
