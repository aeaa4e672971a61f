import { groupBy, sum } from '../basics/collections';
import { formatBytes, formatTime, plural } from '../basics/format';
import { userAgentOf } from '../settings/settings';
import { describeConnectivityChecks, describeHabits, describeTrust, type SiteLoad } from './conditions';
import { describeOrigin, type CrawlRun, type CrawlSummary } from './crawls';
import { describeRanking, describeSample, listLabel } from './lists';

/** Where a crawl's figures come from, as labelled lines. One that does not apply is null. */
export function provenanceOf(crawl: CrawlSummary): [label: string, value: string | null][] {
  const { list, identity, runs, startedAt, finishedAt, vantage, origin } = crawl;
  const load = loadOf(crawl);
  const { tranco, sample } = list;
  const each = (describe: (run: CrawlRun) => string | null, otherwise?: string): string | null =>
    acrossRuns(runs, describe, otherwise);
  return [
    ['Origin', origin && `${describeOrigin(crawl)} on ${formatTime(origin.importedAt)}`],
    ['List', listLabel(list)],
    ['Ranks', list.isRanked === false ? 'None, so results are not reported by rank' : null],
    ['Ranking period', tranco && describeRanking(tranco)],
    ['SHA-256', list.sha256],
    ['Sample', sample && `${describeSample(list)}. The totals count only the sample`],
    ['User agent', userAgentOf(identity)],
    ['Vantage point', vantage],
    ['Started', formatTime(startedAt)],
    ['Finished', finishedAt && formatTime(finishedAt)],
    ['Load on sites', load && describeLoad(load)],
    ['Pacing', each(({ network }) => `${network.originIntervalMs} ms between requests to one origin`)],
    ['DNS resolver', each(describeResolver)],
    [
      'HTTPS port',
      each(({ network }) => (network.httpsPort === 443 ? null : String(network.httpsPort)), '443'),
    ],
    ['Allowed private networks', each(({ network }) => network.allowNets.join(', ') || null, 'Nothing')],
    ['Trusted certificate authorities', each(describeAuthorities, 'Not recorded')],
    ['Connectivity checks', describeConnectivityChecks(runs.map(({ conditions }) => conditions))],
    ['Software', each(({ canvassVersion, runtime }) => `Canvass ${canvassVersion}, ${runtime}`)],
  ];
}

/** One value, or each that differed with its runs. `otherwise` stands for a null beside other values. */
export function acrossRuns(
  runs: readonly CrawlRun[],
  describe: (run: CrawlRun) => string | null,
  otherwise = 'None',
): string | null {
  const numbered = runs.map((run, index) => ({ value: describe(run), number: index + 1 }));
  const groups = [...groupBy(numbered, ({ value }) => value)];
  if (groups.length <= 1) return groups[0]?.[0] ?? null;
  return groups
    .map(([value, own]) => {
      const numbers = own.map(({ number }) => number).join(', ');
      return `${value ?? otherwise} (${own.length > 1 ? 'runs' : 'run'} ${numbers})`;
    })
    .join('; ');
}

function describeResolver({ network, conditions }: CrawlRun): string {
  const habits = conditions ? describeHabits(conditions.resolver) : [];
  return `${network.dnsServer ?? "The system's"}${habits.length > 0 ? `, which ${habits.join(' and ')}` : ''}`;
}

export function describeAuthorities({ conditions }: CrawlRun): string | null {
  return conditions && describeTrust(conditions.trust);
}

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

function describeLoad({ requests, connections, bytes, isExact }: CrawlLoad): string {
  return `${isExact ? '' : 'At least '}${plural(requests, 'request')}, ${plural(connections, 'connection attempt')}, and ${formatBytes(bytes)} received`;
}
