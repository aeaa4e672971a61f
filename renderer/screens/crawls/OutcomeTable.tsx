import type { ReactNode } from 'react';
import { reportedRanges, countOf, type CrawlSummary } from '../../../shared/crawls/crawls';
import { formatCount, formatShare } from '../../../shared/basics/format';
import { OUTCOMES, OUTCOME_TEXT } from '../../../shared/census/outcomes';
import { RANGE_LABELS, RANGE_SHORT_LABELS } from '../../../shared/census/ranges';
import type { Cell } from '../../app/draft-types';
import { OutcomeTag } from '../../components/data';
import { Panel } from '../../components/layout';

const TALLIES = [
  ['checked', 'Checked'],
  ['unprocessed', 'Unprocessed'],
] as const;

export function OutcomeTable({
  crawl,
  chosen,
  onChoose,
}: {
  crawl: CrawlSummary;
  chosen: Cell;
  onChoose: (cell: Cell) => void;
}): ReactNode {
  const { totals, checked } = crawl;
  const ranges = reportedRanges(crawl);

  function countCell(cell: Cell): ReactNode {
    const count = countOf(totals, cell);
    return (
      <td key={cell.range ?? 'all'} className="number">
        <button
          aria-label={`${OUTCOME_TEXT[cell.outcome].label}, ${cell.range ? `ranks ${RANGE_LABELS[cell.range]}` : 'all ranks'}: ${formatCount(count)}`}
          aria-pressed={cell.outcome === chosen.outcome && cell.range === chosen.range}
          onClick={() => onChoose(cell)}
        >
          {count === 0 ? <span className="muted">–</span> : formatCount(count)}
        </button>
      </td>
    );
  }

  return (
    <Panel flush>
      <table className="table outcome-table" aria-label="Outcomes by rank range">
        <thead>
          <tr>
            <th>Outcome</th>
            {ranges.map(({ range }) => (
              <th key={range} className="number" title={`Ranks ${RANGE_LABELS[range]}`}>
                {RANGE_SHORT_LABELS[range]}
              </th>
            ))}
            <th className="number">All</th>
            <th className="number">Share</th>
          </tr>
        </thead>
        <tbody>
          {OUTCOMES.map((outcome) => (
            <tr key={outcome} data-chosen={outcome === chosen.outcome}>
              <th>
                <button onClick={() => onChoose({ outcome })}>
                  <OutcomeTag outcome={outcome} />
                </button>
              </th>
              {ranges.map(({ range }) => countCell({ outcome, range }))}
              {countCell({ outcome })}
              <td className="number muted">{formatShare(countOf(totals, { outcome }), checked)}</td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          {TALLIES.map(([key, label]) => (
            <tr key={key}>
              <th>{label}</th>
              {ranges.map((range) => (
                <td key={range.range} className="number">
                  {formatCount(range[key])}
                </td>
              ))}
              <td className="number">{formatCount(crawl[key])}</td>
              <td />
            </tr>
          ))}
        </tfoot>
      </table>
    </Panel>
  );
}
