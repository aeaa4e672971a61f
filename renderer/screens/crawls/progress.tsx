import { memo, type ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { formatCount } from '../../../shared/basics/format';
import { OUTCOMES, OUTCOME_COLOURS, OUTCOME_TEXT } from '../../../shared/census/outcomes';
import { RANGE_LABELS, RANGE_SHORT_LABELS } from '../../../shared/census/ranges';
import {
  countOf,
  progressOf,
  reportedRanges,
  type CrawlSummary,
  type Total,
  type ThroughputPoint,
} from '../../../shared/crawls/crawls';
import { WAITING_HOLDS } from '../../../shared/crawls/holds';
import { useConnection } from '../../api/client';
import { Badge, Legend } from '../../components/data';
import { Panel } from '../../components/layout';

export function StateBadge({ crawl: { state, live } }: { crawl: CrawlSummary }): ReactNode {
  const isConnected = useConnection(({ status }) => status === 'open');
  if (state === 'finished') return <Badge tone="ok">Finished</Badge>;
  if (state === 'paused') return <Badge tone="warning">Paused</Badge>;
  if (!isConnected) return <Badge>Unknown</Badge>;
  if (live?.pausing) return <Badge tone="info">Pausing</Badge>;
  if (live?.hold === 'not-responding') return <Badge tone="warning">Not responding</Badge>;
  return live?.hold && WAITING_HOLDS.has(live.hold) ? (
    <Badge tone="warning">Waiting</Badge>
  ) : (
    <Badge tone="info">Running</Badge>
  );
}

const OUTCOME_LEGEND = OUTCOMES.map((outcome) => ({
  name: OUTCOME_TEXT[outcome].label,
  colour: OUTCOME_COLOURS[outcome],
}));

export function OutcomeBar({ totals, listed }: { totals: readonly Total[]; listed: number }): ReactNode {
  const parts = OUTCOMES.map((outcome) => ({ outcome, count: countOf(totals, { outcome }) }))
    .filter(({ count }) => count > 0)
    .map((part) => ({ ...part, text: `${OUTCOME_TEXT[part.outcome].label}: ${formatCount(part.count)}` }));
  return (
    <div
      className="outcome-bar"
      role="img"
      aria-label={parts.map(({ text }) => text).join(', ') || 'Nothing checked yet'}
    >
      {parts.map(({ outcome, count, text }) => (
        <span
          key={outcome}
          title={text}
          style={{ width: `${(100 * count) / listed}%`, background: OUTCOME_COLOURS[outcome] }}
        />
      ))}
    </div>
  );
}

export function RangeBars({ crawl }: { crawl: CrawlSummary }): ReactNode {
  return (
    <Panel title={reportedRanges(crawl).length > 0 ? 'Progress by rank range' : 'Progress'}>
      <ul className="range-bars aligned">
        {progressOf(crawl).map(({ range, listed, checked, unprocessed }) => (
          <li key={range ?? 'all'}>
            <span title={range && `Ranks ${RANGE_LABELS[range]}`}>
              {range ? RANGE_SHORT_LABELS[range] : 'All'}
            </span>
            <OutcomeBar
              totals={crawl.totals.filter((total) => !range || total.range === range)}
              listed={listed}
            />
            <span className="number muted">
              {formatCount(checked + unprocessed)} / {formatCount(listed)}
            </span>
          </li>
        ))}
      </ul>
      <Legend entries={OUTCOME_LEGEND} />
    </Panel>
  );
}

const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };

const TOOLTIP = {
  isAnimationActive: false,
  contentStyle: {
    background: 'var(--surface)',
    border: '1px solid var(--line-strong)',
    borderRadius: 6,
    fontSize: 12,
  },
  itemStyle: { color: 'var(--text)', padding: 0 },
};
const CURVE = { strokeWidth: 2, dot: false, isAnimationActive: false };
const RATE = { name: 'Domains per second', colour: 'var(--accent)' };
const IN_FLIGHT = { name: 'Open requests', colour: 'var(--muted)' };

function Chart({ points }: { points: readonly ThroughputPoint[] }): ReactNode {
  const isLong = (points.at(-1)?.at ?? 0) - (points[0]?.at ?? 0) > 600_000;
  const clock = (at: unknown): string =>
    new Date(Number(at)).toLocaleTimeString('en-GB', { timeStyle: isLong ? 'short' : 'medium' });
  return (
    <Panel title="Throughput" actions={<Legend entries={[RATE, IN_FLIGHT]} />}>
      <div className="chart">
        <ComposedChart
          responsive
          // It fills its box, and has no say in the box's size.
          style={{ position: 'absolute', inset: 0 }}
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
          <Line {...CURVE} dataKey="inFlight" name={IN_FLIGHT.name} stroke={IN_FLIGHT.colour} />
          <Area
            {...CURVE}
            dataKey="rate"
            name={RATE.name}
            type="monotone"
            stroke={RATE.colour}
            fill={RATE.colour}
            fillOpacity={0.1}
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
