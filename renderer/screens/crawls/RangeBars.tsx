import type { ReactNode } from 'react';
import { countOf, type CrawlSummary, type Total } from '../../../shared/crawls/crawls';
import { formatCount } from '../../../shared/basics/format';
import { OUTCOME_COLOURS } from '../../../shared/census/outcome-colours';
import { OUTCOMES, OUTCOME_TEXT } from '../../../shared/census/outcomes';
import { RANGE_LABELS, RANGE_SHORT_LABELS } from '../../../shared/census/ranges';
import { OutcomeTag } from '../../components/data';
import { Panel } from '../../components/layout';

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
    <Panel title="Progress by rank range">
      <ul className="range-bars aligned">
        {crawl.ranges.map(({ range, listed, checked, unprocessed }) => (
          <li key={range}>
            <span title={`Ranks ${RANGE_LABELS[range]}`}>{RANGE_SHORT_LABELS[range]}</span>
            <OutcomeBar totals={crawl.totals.filter((total) => total.range === range)} listed={listed} />
            <span className="number muted">
              {formatCount(checked + unprocessed)} / {formatCount(listed)}
            </span>
          </li>
        ))}
      </ul>
      <div className="legend">
        {OUTCOMES.map((outcome) => (
          <OutcomeTag key={outcome} outcome={outcome} />
        ))}
      </div>
    </Panel>
  );
}
