import { KEY_DIRECTORY_TEXT, describeUnseen } from '../../shared/crawls/conditions';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { INTERRUPTION_TEXT } from '../../shared/crawls/holds';
import { formatCount } from '../../shared/basics/format';
import { ORIGIN_INTERVAL_MS } from '../../shared/census/method';
import { RANGE_LABELS } from '../../shared/census/ranges';

export function describeRankOrderedSample(
  { list, unprocessed }: CrawlSummary,
  subject: string,
): string | false {
  return (
    list.sample !== null &&
    !list.isShuffled &&
    unprocessed > 0 &&
    `${subject} checked its sample in rank order, and left some of it unprocessed. The unprocessed part is therefore not random, so the estimates may be less accurate than their intervals suggest.`
  );
}

/** Where a crawl departs from the method. The wording names no file, host or address. */
export function departuresOf(crawl: CrawlSummary): string[] {
  const { list, runs, interruptions, unseen, ranges, origin } = crawl;
  const isUnranked = list.isRanked === false;
  const settings = runs.map(({ network }) => network);
  const conditions = runs.flatMap((run) => run.conditions ?? []);
  const shortest = Math.min(...settings.map(({ originIntervalMs }) => originIntervalMs));
  const isTestBed = settings.some(({ httpsPort, allowNets }) => httpsPort !== 443 || allowNets.length > 0);
  return [
    origin !== null &&
      'This crawl was run elsewhere, and imported from a crawl file. Canvass checked that its list, totals and cards agree, and cannot check that they are true.',
    isTestBed &&
      'Connections went to another port or to non-public addresses, as in a simulation. These figures may not describe the public internet.',
    settings.some(({ caFile }) => caFile !== null) && 'An extra certificate authority was trusted.',
    shortest < ORIGIN_INTERVAL_MS &&
      `Requests to one origin were ${shortest} ms apart, where the method requires one second.`,
    !list.tranco && 'The list was given as a file, and not downloaded from the Tranco ranking.',
    isUnranked &&
      'The list has no ranks, so nothing is reported by rank. Where a rule needs the best-ranked card, it takes the first in the file.',
    !list.tranco &&
      list.isRanked === undefined &&
      "The crawl did not record whether the file had ranks. If it had none, the ranks here are only the file's order.",
    list.top !== null &&
      `Only the ${isUnranked ? `first ${formatCount(list.top)}` : `${formatCount(list.top)} best-ranked`} domains of the list were taken.`,
    list.sample !== null &&
      'Only a random sample was checked. Figures for the whole list are estimates, and are labelled so; the others are unweighted counts in the sample.',
    describeRankOrderedSample(crawl, 'The crawl'),
    ...ranges
      .filter(({ checked }) => checked === 0)
      .map(
        ({ range }) =>
          `No domain of ${isUnranked ? 'rows' : 'ranks'} ${RANGE_LABELS[range]} was checked, so there is no figure for that range, and no estimate of any total over it.`,
      ),
    conditions.some(({ control }) => control.absence !== null) &&
      'Some or all of the crawl made no connectivity checks, so a brief or partial problem with its own network may have been counted against sites.',
    ...[...new Set(conditions.map(({ keyDirectory }) => keyDirectory))].map(
      (state) =>
        state !== undefined &&
        state !== 'valid' &&
        `When it was checked, the bot's public key directory ${KEY_DIRECTORY_TEXT[state]}. Some may have blocked the crawl for that reason.`,
    ),
    conditions.some(({ failuresConfirmed }) => failuresConfirmed) &&
      'Many sites in a row could not be reached, and the operator confirmed that they were down. If the cause was a local network problem, failures are overstated.',
    conditions.some(({ resolver }) => resolver.filters) &&
      'The DNS resolver seemed to filter. A name that it blocked may be counted as having no address.',
    conditions.some(({ resolver }) => resolver.rewrites) &&
      'The DNS resolver returned addresses for names that do not exist (NXDOMAIN hijacking). A name that resolved only to those addresses, and failed there, counts as having no address.',
    ...describeUnseen(unseen),
    interruptions.some(({ kind }) => kind === 'failure-run') &&
      `${INTERRUPTION_TEXT['failure-run']}. If the cause was a local network problem, failures are overstated.`,
  ].filter((warning) => warning !== false);
}
