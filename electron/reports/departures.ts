import { INTERRUPTION_TEXT, type CrawlSummary } from '../../shared/crawls';
import { formatCount } from '../../shared/format';
import { ORIGIN_INTERVAL_MS } from '../../shared/method';

/** Where a crawl departs from the method. The wording names no file, host or address. */
export function departuresOf({ list, runs, interruptions }: CrawlSummary): string[] {
  const settings = runs.map(({ network }) => network);
  const shortest = Math.min(...settings.map(({ originIntervalMs }) => originIntervalMs));
  const isTestBed = settings.some(({ httpsPort, allowNets }) => httpsPort !== 443 || allowNets.length > 0);
  return [
    isTestBed &&
      'Connections went to another port or to non-public addresses, as for a simulated web. These figures may not describe the public internet.',
    settings.some(({ caFile }) => caFile !== null) && 'An extra certificate authority was trusted.',
    shortest < ORIGIN_INTERVAL_MS &&
      `Requests to one origin were ${shortest} ms apart, where the method leaves a second.`,
    !list.tranco && 'The list was given as a file, and not fetched from Tranco by its ID.',
    list.top !== null && `Only the ${formatCount(list.top)} best-ranked domains of the list were taken.`,
    list.sample !== null &&
      'Only a random sample was checked. Figures for the whole list are estimates, and are labelled so; the others are unweighted counts in the sample.',
    interruptions.some(({ kind }) => kind === 'failure-run') &&
      `${INTERRUPTION_TEXT['failure-run']}. If the cause lay on our side, failures are overstated.`,
  ].filter((warning) => warning !== false);
}
