import type { ReactNode } from 'react';
import { CartesianGrid, Line, LineChart, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';
import { adoptionNote } from '../../../shared/comparison-view';
import { formatDate, formatShare } from '../../../shared/format';
import type { Adoption } from '../../../shared/reports';
import { AXIS, TOOLTIP } from '../../components/chart-style';
import { Panel } from '../../components/layout';

export function AdoptionChart({ adoption }: { adoption: readonly Adoption[] }): ReactNode {
  const points = adoption.map((each) => ({
    share: each.share,
    label: `${each.crawlId}: ${formatDate(each.startedAt)}${adoptionNote(each) && ` (${adoptionNote(each)})`}`,
  }));
  const percent = (share: unknown): string => formatShare(Number(share), 1);
  return (
    <Panel title="Adoption over time">
      <p className="muted small">
        The share of domains with a card, in each finished crawl. A sample is weighted to its whole list.
      </p>
      <div className="chart tall">
        <ResponsiveContainer>
          <LineChart
            data={points}
            margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
            title="Adoption over time"
          >
            <CartesianGrid vertical={false} stroke="var(--line)" />
            <XAxis {...AXIS} dataKey="label" padding={{ left: 50, right: 50 }} height={22} />
            <YAxis {...AXIS} width={52} tickFormatter={percent} />
            <Tooltip {...TOOLTIP} formatter={percent} />
            <Line
              dataKey="share"
              name="Adoption"
              stroke="var(--accent)"
              strokeWidth={2}
              dot={{ fill: 'var(--accent)', r: 3 }}
              isAnimationActive={false}
            />
          </LineChart>
        </ResponsiveContainer>
      </div>
    </Panel>
  );
}
