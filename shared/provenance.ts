import type { CrawlSummary } from './crawls';
import { formatCount, formatTime } from './format';
import { describeRanking, listLabel } from './lists';
import { userAgentOf } from './settings';

/** Where a crawl's figures come from, as labelled lines. One that does not apply is null. */
export function provenanceOf({
  list,
  identity,
  runs,
  startedAt,
  finishedAt,
}: CrawlSummary): [label: string, value: string | null][] {
  const { tranco, sample } = list;
  const run = runs.at(-1) ?? null;
  return [
    ['List', listLabel(list)],
    ['Ranking', tranco && describeRanking(tranco)],
    ['SHA-256', list.sha256],
    [
      'Sample',
      sample &&
        `Up to ${formatCount(sample.perRange)} from each range, seed ${sample.seed}; the totals count the sample only`,
    ],
    ['User agent', userAgentOf(identity)],
    ['Started', formatTime(startedAt)],
    ['Finished', finishedAt && formatTime(finishedAt)],
    ['Pacing', run && `${run.network.originIntervalMs} ms between requests to one origin`],
    ['Resolver', run && (run.network.dnsServer ?? "The system's")],
    ['Software', run && `Canvass ${run.canvassVersion}, ${run.runtime}`],
  ];
}
