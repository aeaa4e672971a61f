import { groupBy } from '../basics/collections';
import { describeConnectivityChecks, describeHabits, describeTrust } from './conditions';
import { describeOrigin, type CrawlRun, type CrawlSummary } from './crawls';
import { formatTime } from '../basics/format';
import { describeSample, describeRanking, listLabel } from './lists';
import { userAgentOf } from '../settings/settings';
import { describeLoad, loadOf } from './load';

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
