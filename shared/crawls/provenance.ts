import { groupBy } from '../basics/collections';
import { describeConnectivityChecks, describeHabits, describeTrust } from './conditions';
import type { CrawlRun, CrawlSummary } from './crawls';
import { formatCount, formatTime } from '../basics/format';
import { describeRanking, listLabel } from './lists';
import { userAgentOf } from '../settings/settings';

/** Where a crawl's figures come from, as labelled lines. One that does not apply is null. */
export function provenanceOf({
  list,
  identity,
  runs,
  startedAt,
  finishedAt,
}: CrawlSummary): [label: string, value: string | null][] {
  const { tranco, sample } = list;
  const each = (describe: (run: CrawlRun) => string | null, otherwise?: string): string | null =>
    acrossRuns(runs, describe, otherwise);
  return [
    ['List', listLabel(list)],
    ['Ranking period', tranco && describeRanking(tranco)],
    ['SHA-256', list.sha256],
    [
      'Sample',
      sample &&
        `Up to ${formatCount(sample.perRange)} domains from each rank range, with random seed ${sample.seed}. The totals count only the sample`,
    ],
    ['User agent', userAgentOf(identity)],
    ['Started', formatTime(startedAt)],
    ['Finished', finishedAt && formatTime(finishedAt)],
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
