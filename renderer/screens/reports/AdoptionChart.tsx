import type { ReactNode } from 'react';
import { CartesianGrid, ErrorBar, Legend, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import { formatDate, formatShare } from '../../../shared/basics/format';
import type { Adoption } from '../../../shared/reports/comparison';
import { AXIS, FILL, TOOLTIP } from '../../components/chart-style';
import { Panel } from '../../components/layout';

const COLOURS = ['var(--accent)', '#d9822b', '#1a9fb0', '#b05fc9', '#7d8696'];

export function AdoptionChart({ adoption }: { adoption: readonly Adoption[] }): ReactNode {
  const scopes = [...new Set(adoption.map(({ scope }) => scope))];
  const points = adoption.map(({ crawlId, startedAt, scope, share, interval }) => ({
    label: `Crawl ${crawlId}, ${formatDate(startedAt)}`,
    [scopes.indexOf(scope)]: share,
    [`whisker${scopes.indexOf(scope)}`]: interval?.map((bound) => Math.abs(bound - (share ?? 0))),
  }));
  const percent = (share: unknown): string => formatShare(Number(share), 1);
  return (
    <Panel title="Adoption over time">
      <p className="muted small">
        The share of domains with a card, in each finished crawl. A line joins only crawls of the same kind
        and size of list.{' '}
        {adoption.some(({ isEstimate }) => isEstimate) &&
          ' A sample gives an estimate, shown with its 95% confidence interval.'}
      </p>
      <div className="chart tall">
        <LineChart
          {...FILL}
          data={points}
          margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
          title="Adoption over time"
        >
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis {...AXIS} dataKey="label" padding={{ left: 50, right: 50 }} height={22} />
          <YAxis {...AXIS} width={52} tickFormatter={percent} />
          <Tooltip {...TOOLTIP} formatter={percent} />
          <Legend labelStyle={{ color: 'var(--text)' }} itemSorter={null} />
          {scopes.map((scope, index) => {
            const colour = COLOURS[index % COLOURS.length];
            return (
              <Line
                key={scope}
                dataKey={String(index)}
                name={scope}
                connectNulls
                stroke={colour}
                strokeWidth={2}
                dot={{ fill: colour, r: 3 }}
                isAnimationActive={false}
              >
                <ErrorBar dataKey={`whisker${index}`} stroke={colour} isAnimationActive={false} />
              </Line>
            );
          })}
        </LineChart>
      </div>
    </Panel>
  );
}
