import { memo, type ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import type { ThroughputPoint } from '../../../shared/crawls/crawls';
import { Swatch } from '../../components/data';
import { AXIS, FILL, TOOLTIP } from '../../components/chart-style';
import { Panel } from '../../components/layout';

const RATE = { name: 'Domains per second', colour: 'var(--accent)' };
const IN_FLIGHT = { name: 'Open requests', colour: 'var(--muted)' };

function Chart({ points }: { points: readonly ThroughputPoint[] }): ReactNode {
  const isLong = (points.at(-1)?.at ?? 0) - (points[0]?.at ?? 0) > 600_000;
  const clock = (at: unknown): string =>
    new Date(Number(at)).toLocaleTimeString('en-GB', { timeStyle: isLong ? 'short' : 'medium' });
  const legend = [RATE, IN_FLIGHT].map(({ name, colour }) => (
    <span key={name} className="outcome muted small">
      <Swatch colour={colour} />
      {name}
    </span>
  ));
  return (
    <Panel title="Throughput" actions={legend}>
      <div className="chart">
        <ComposedChart
          {...FILL}
          data={points}
          margin={{ top: 6, right: 6, bottom: 0, left: 0 }}
          title="Throughput over time"
        >
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis
            {...AXIS}
            dataKey="at"
            type="number"
            domain={['dataMin', 'dataMax']}
            tickFormatter={clock}
            minTickGap={40}
            height={20}
          />
          <YAxis {...AXIS} width={34} allowDecimals={false} />
          <Tooltip {...TOOLTIP} labelFormatter={clock} />
          <Line
            dataKey="inFlight"
            name={IN_FLIGHT.name}
            stroke={IN_FLIGHT.colour}
            strokeWidth={2}
            dot={false}
            isAnimationActive={false}
          />
          <Area
            dataKey="rate"
            name={RATE.name}
            type="monotone"
            stroke={RATE.colour}
            strokeWidth={2}
            fill={RATE.colour}
            fillOpacity={0.1}
            isAnimationActive={false}
          />
        </ComposedChart>
      </div>
    </Panel>
  );
}

/** Snapshots come more often than points do. */
export const ThroughputChart = memo(
  Chart,
  (before, after) => before.points.at(-1)?.at === after.points.at(-1)?.at,
);
