import type { ReactNode } from 'react';
import { formatCount } from '../../../shared/basics/format';
import { OUTCOMES, OUTCOME_COLOURS, OUTCOME_TEXT } from '../../../shared/census/outcomes';
import { RANGE_LABELS, RANGE_SHORT_LABELS } from '../../../shared/census/ranges';
import {
  countOf,
  progressOf,
  reportedRanges,
  type CrawlSummary,
  type Total,
} from '../../../shared/crawls/crawls';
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
      <div className="legend">
        {OUTCOMES.map((outcome) => (
          <OutcomeTag key={outcome} outcome={outcome} />
        ))}
      </div>
    </Panel>
  );
}
