import type { ReactNode } from 'react';
import { sum } from '../../../shared/basics/collections';
import { formatCount, plural } from '../../../shared/basics/format';
import {
  describeColumns,
  describeLabels,
  describeRanking,
  describeSkipped,
  listLabel,
  type PreparedList,
} from '../../../shared/crawls/lists';
import { RANGE_LABELS } from '../../../shared/census/ranges';
import { Facts, Stats } from '../../components/data';
import type { Forecast } from '../../../shared/reports/study';
import { roughFigures, describeForecast } from '../../../shared/reports/study';
import { CopyButton } from '../../components/Button';

export function ListPreview({
  list: { provenance, reading, forecast },
}: {
  list: PreparedList & { forecast: Forecast };
}): ReactNode {
  const { time, requests, bytes } = roughFigures(forecast);
  const listed = sum(reading.ranges, (range) => range.listed);
  return (
    <>
      <Stats
        stats={[
          ['Domains', formatCount(listed)],
          ['Time', `~${time}`],
        ]}
      />
      <Stats
        stats={[
          ['Requests', `~${requests}`],
          ['Data', `~${bytes}`],
        ]}
      />
      <p className="muted small">{describeForecast(forecast).join(' ')}</p>
      <Facts
        facts={[
          ['List', listLabel(provenance)],
          ['Ranking period', provenance.tranco && describeRanking(provenance.tranco)],
          [
            'Rows',
            `${formatCount(reading.rows)}${reading.ranked ? '' : ', without ranks, so results are not reported by rank'}`,
          ],
          ['Columns', describeColumns(reading)],
          ['Breakdown', reading.breakdown.map(describeLabels).join(' ') || null],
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
      <details className="stack">
        <summary>Planned load and ethics, for an ethics board</summary>
        <Facts facts={forecast.ethics} />
        <CopyButton text={() => forecast.ethics.map(([term, text]) => `${term}: ${text}.`).join('\n')} />
      </details>
    </>
  );
}
