import type { ReactNode } from 'react';
import { reportedRanges, countOf, type CrawlSummary } from '../../../shared/crawls/crawls';
import { formatCount, formatShare } from '../../../shared/basics/format';
import { OUTCOMES, OUTCOME_TEXT, type Outcome } from '../../../shared/census/outcomes';
import { RANGE_LABELS, RANGE_SHORT_LABELS } from '../../../shared/census/ranges';
import type { Cell } from '../../app/draft-types';
import { OutcomeTag } from '../../components/data';
import { Panel } from '../../components/layout';
import type { Column } from '../../components/Grid';
import { Table } from '../../components/Table';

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
      <button
        aria-label={`${OUTCOME_TEXT[cell.outcome].label}, ${cell.range ? `ranks ${RANGE_LABELS[cell.range]}` : 'all ranks'}: ${formatCount(count)}`}
        aria-pressed={cell.outcome === chosen.outcome && cell.range === chosen.range}
        onClick={() => onChoose(cell)}
      >
        {count === 0 ? <span className="muted">–</span> : formatCount(count)}
      </button>
    );
  }

  const columns: Column<Outcome>[] = [
    {
      heading: 'Outcome',
      cell: (outcome) => (
        <button onClick={() => onChoose({ outcome })}>
          <OutcomeTag outcome={outcome} />
        </button>
      ),
    },
    ...ranges.map(({ range }) => ({
      heading: RANGE_SHORT_LABELS[range],
      numeric: true,
      cell: (outcome: Outcome) => countCell({ outcome, range }),
    })),
    { heading: 'All', numeric: true, cell: (outcome) => countCell({ outcome }) },
    {
      heading: 'Share',
      numeric: true,
      muted: true,
      cell: (outcome) => formatShare(countOf(totals, { outcome }), checked),
    },
  ];
  return (
    <Panel flush>
      <Table
        label="Outcomes by rank range"
        className="outcome-table"
        rows={OUTCOMES}
        columns={columns}
        rowProps={(outcome) => ({ 'data-chosen': outcome === chosen.outcome })}
        footer={TALLIES.map(([key, label]) => [
          label,
          ...[...ranges, crawl].map((each) => formatCount(each[key])),
        ])}
      />
    </Panel>
  );
}
