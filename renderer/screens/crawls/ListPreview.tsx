import type { ReactNode } from 'react';
import { sum } from '../../../shared/basics/collections';
import { formatCount, formatDuration, plural } from '../../../shared/basics/format';
import {
  describeColumns,
  describeRanking,
  describeSkipped,
  listLabel,
  type PreparedList,
} from '../../../shared/crawls/lists';
import { RANGE_LABELS } from '../../../shared/census/ranges';
import { useInfo } from '../../app/app-store';
import { Facts, Stats } from '../../components/data';
import { MAX_CLAIMED, SLOTS } from '../../../shared/census/method';

export function ListPreview({ list: { provenance, reading } }: { list: PreparedList }): ReactNode {
  const { network } = useInfo();
  const listed = sum(reading.ranges, (range) => range.listed);
  const { requests, seconds } = forecastCrawl(listed - reading.invalid, network.originIntervalMs);
  return (
    <>
      <Stats
        stats={[
          ['Domains', formatCount(listed)],
          ['Requests', `~${formatCount(Number(requests.toPrecision(2)))}`],
          [
            'Time',
            `~${formatDuration(seconds < 120 ? seconds : Math.round(seconds / 60) * 60).replace(' 0 s', '')}`,
          ],
        ]}
      />
      <Facts
        facts={[
          ['List', listLabel(provenance)],
          ['Ranking period', provenance.tranco && describeRanking(provenance.tranco)],
          [
            'Rows',
            `${formatCount(reading.rows)}${reading.ranked ? '' : ', without ranks, so results are not reported by rank'}`,
          ],
          ['Columns', describeColumns(reading)],
          [
            'Duplicates',
            reading.repeats > 0 && `${formatCount(reading.repeats)}, each checked once at its best rank`,
          ],
          [
            'Invalid',
            reading.invalid > 0 && `${plural(reading.invalid, 'name')}, counted but never contacted`,
          ],
          [
            'Skipped',
            reading.skippedCount > 0 && describeSkipped(reading).map((line) => <div key={line}>{line}</div>),
          ],
          ...reading.ranges.map(
            ({ range, listed: count, population }) =>
              [
                `${reading.ranked ? 'Ranks' : 'Rows'} ${RANGE_LABELS[range]}`,
                count === population
                  ? formatCount(count)
                  : `${formatCount(count)} of ${formatCount(population)}`,
              ] as const,
          ),
        ]}
      />
      <div className="code">
        <Facts mono facts={reading.firstEntries.map(({ rank, name }) => [formatCount(rank), name])} />
      </div>
    </>
  );
}

// Assumptions from the benchmark's web-like mix. A running crawl forecasts from its own rate instead.
const REQUESTS_FOR_A_DOMAIN = 3;
const SLOT_SECONDS_FOR_A_DOMAIN = 0.65;
const LAST_TIMEOUT_SECONDS = 5;

/** A rough idea of a crawl's size, before it starts. */
function forecastCrawl(domains: number, originIntervalMs: number): { requests: number; seconds: number } {
  const requests = domains * REQUESTS_FOR_A_DOMAIN;
  const pacing = (2 * originIntervalMs) / 1000;
  // A long interval fills the limit on claimed domains before it fills the slots.
  const eachDomain = Math.max(SLOT_SECONDS_FOR_A_DOMAIN / SLOTS, pacing / MAX_CLAIMED);
  return { requests, seconds: domains * eachDomain + pacing + LAST_TIMEOUT_SECONDS };
}
