import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowRight, ChevronRight, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { groupBy } from '../../../shared/basics/collections';
import { formatCount, formatShare, plural } from '../../../shared/basics/format';
import {
  OUTCOMES,
  OUTCOME_COLOURS,
  OUTCOME_TEXT,
  describeDetail,
  isCard,
  type Outcome,
} from '../../../shared/census/outcomes';
import { RANGE_LABELS, RANGE_SHORT_LABELS } from '../../../shared/census/ranges';
import {
  countOf,
  reportedRanges,
  type CrawlSummary,
  type RecentDomain,
  type Total,
} from '../../../shared/crawls/crawls';
import { api } from '../../api/client';
import { useLive } from '../../app/app-store';
import type { Cell } from '../../app/drafts';
import { setDraft, useDraft } from '../../app/drafts';
import { Button } from '../../components/actions';
import type { Column } from '../../components/data';
import { OutcomeTag, Table } from '../../components/data';
import { Panel } from '../../components/layout';
import { showCards } from '../cards/card-filters';
import { showSavedProbes } from '../probe/probe-store';

/** The counts by outcome and range, beside the details of the one that is chosen. */
export function Outcomes({ crawl }: { crawl: CrawlSummary }): ReactNode {
  const { id, totals, checked } = crawl;
  const ranges = reportedRanges(crawl);
  const [chosen, setChosen] = useDraft(`crawl-cell-${id}`, { outcome: 'card-v1' });

  function choose(cell: Cell): void {
    setChosen(cell);
    // In a narrow window, the details lie below the table.
    document.querySelector('.drill-down')?.scrollIntoView({ block: 'nearest', behavior: 'smooth' });
  }

  function countCell(cell: Cell): ReactNode {
    const count = countOf(totals, cell);
    return (
      <button
        className="clickable"
        aria-label={`${OUTCOME_TEXT[cell.outcome].label}, ${cell.range ? `ranks ${RANGE_LABELS[cell.range]}` : 'all ranks'}: ${formatCount(count)}`}
        aria-pressed={cell.outcome === chosen.outcome && cell.range === chosen.range}
        onClick={() => choose(cell)}
      >
        {count === 0 ? <span className="muted">–</span> : formatCount(count)}
      </button>
    );
  }

  const columns: Column<Outcome>[] = [
    {
      heading: 'Outcome',
      cell: (outcome) => (
        <button className="clickable" onClick={() => choose({ outcome })}>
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
    <div className="outcomes columns">
      <Panel flush>
        <Table
          label="Outcomes by rank range"
          className="outcome-table"
          rows={OUTCOMES}
          columns={columns}
          rowProps={(outcome) => ({ 'data-chosen': outcome === chosen.outcome })}
          footer={[
            ['Checked', ...[...ranges, crawl].map((each) => formatCount(each.checked))],
            ['Unprocessed', ...[...ranges, crawl].map((each) => formatCount(each.unprocessed))],
          ]}
        />
      </Panel>
      <DrillDown crawl={crawl} cell={chosen} />
    </div>
  );
}

const MOST_DETAILS = 40;

type CellProps = { crawl: CrawlSummary; cell: Cell };

/** From an outcome to its details and their ranges. It goes on to domains only for cards, and for the last few in memory. */
function DrillDown({ crawl, cell }: CellProps): ReactNode {
  const { outcome, range } = cell;
  const recent = useLive((live) => (live.running?.id === crawl.id ? live.recent : null));
  const ofOutcome = crawl.totals.filter((total) => total.outcome === outcome);
  const count = countOf(ofOutcome, { range });
  const details = [...groupBy(ofOutcome, ({ detail }) => detail)]
    .filter(([detail, totals]) => detail !== null && countOf(totals, { range }) > 0)
    .sort(([, a], [, b]) => countOf(b, { range }) - countOf(a, { range }));
  const recentFor = (detail: string | null): RecentDomain[] =>
    recent?.filter(
      (entry) => entry.outcome === outcome && entry.detail === detail && (!range || entry.range === range),
    ) ?? [];

  return (
    <Panel
      className="drill-down folds"
      title={<OutcomeTag outcome={outcome} />}
      actions={<span className="muted small">{range ? `Ranks ${RANGE_LABELS[range]}` : 'Whole list'}</span>}
    >
      <p className="muted">{OUTCOME_TEXT[outcome].meaning}</p>
      {count === 0 && <p>No domain has this outcome here{crawl.state === 'finished' ? '' : ' yet'}.</p>}
      {count > 0 && details.length === 0 && (
        <>
          <ByRange crawl={crawl} cell={cell} totals={ofOutcome} />
          <Recent domains={recentFor(null)} />
        </>
      )}
      {details.length > 0 && (
        <div className="scroll">
          {details.slice(0, MOST_DETAILS).map(([detail, totals], index) => (
            <details key={`${outcome} ${detail}`} name="detail" open={index === 0 || undefined}>
              <summary>
                <ChevronRight size={14} className="muted" />
                <span className="grow">
                  <code className="wrap">{detail}</code>
                  <span className="muted small">{describeDetail({ outcome, detail })}</span>
                </span>
                <strong className="number">{formatCount(countOf(totals, { range }))}</strong>
              </summary>
              <ByRange crawl={crawl} cell={cell} totals={totals} />
              <Recent domains={recentFor(detail)} />
            </details>
          ))}
          {details.length > MOST_DETAILS && (
            <p className="muted small">and {plural(details.length - MOST_DETAILS, 'rarer detail')}</p>
          )}
        </div>
      )}
      {isCard(outcome) ? (
        count > 0 && <ShowCards key={`${outcome} ${range}`} crawl={crawl} cell={cell} />
      ) : (
        <p className="muted small storage-rule">
          {recent
            ? 'These recent domains are shown only while the crawl runs. They are not stored.'
            : 'A domain without a card is never stored, so there are no names to list. While a crawl runs, a few recent domains are shown here.'}
        </p>
      )}
    </Panel>
  );
}

function ShowCards({ crawl, cell }: CellProps): ReactNode {
  const { outcome, range } = cell;
  const counted = countOf(crawl.totals, cell);
  const { data } = useQuery({
    queryKey: ['stored cards', crawl.id, outcome, range, counted],
    // The count that it is compared with stays beside it, since both rise during a crawl.
    queryFn: async () => ({
      counted,
      stored: await api.cards.count({ crawlId: crawl.id, shape: outcome, range }),
    }),
    placeholderData: keepPreviousData,
  });
  if (!data) return null;
  const removed = data.counted - data.stored;
  return (
    <>
      {removed > 0 && (
        <p className="muted small">
          {plural(removed, 'card was', 'cards were')} removed on request. The totals still include{' '}
          {removed === 1 ? 'it' : 'them'}.
        </p>
      )}
      {data.stored > 0 && (
        <Button
          icon={ArrowRight}
          onClick={() => showCards(crawl.id, { shape: [outcome], range: range ? [range] : [] })}
        >
          Show {plural(data.stored, 'card')}
        </Button>
      )}
    </>
  );
}

/** Each bar is the share of its range's checked domains, so that ranges of any size compare. */
function ByRange({ crawl, cell, totals }: CellProps & { totals: readonly Total[] }): ReactNode {
  const rows = reportedRanges(crawl)
    .filter(({ range }) => !cell.range || range === cell.range)
    .map(({ range, checked }) => ({ range, checked, count: countOf(totals, { range }) }));
  if (rows.length === 0) return null;
  const largest = Math.max(...rows.map(({ count, checked }) => count / (checked || 1)));
  return (
    <ul className="range-bars aligned by-range small">
      {rows.map(({ range, checked, count }) => (
        <li key={range}>
          <span className="muted">{RANGE_LABELS[range]}</span>
          <span className="outcome-bar">
            {count > 0 && (
              <span
                style={{
                  width: `${(100 * count) / (checked || 1) / largest}%`,
                  background: OUTCOME_COLOURS[cell.outcome],
                }}
              />
            )}
          </span>
          <span className="number">{formatCount(count)}</span>
          <span className="number muted">{formatShare(count, checked)}</span>
        </li>
      ))}
    </ul>
  );
}

/** A probe would send the site its requests again, so the name is only filled in. */
function offerProbe(domain: string): void {
  setDraft('probe-text', domain);
  showSavedProbes();
}

function Recent({ domains }: { domains: readonly RecentDomain[] }): ReactNode {
  if (domains.length === 0) return null;
  return (
    <div className="row flow recent" role="group" aria-label="Latest domains">
      {domains.slice(0, 4).map(({ domain }) => (
        // The list moves twice a second, so the name is taken when the pointer goes down.
        <Button
          key={domain}
          small
          icon={ScanSearch}
          onPointerDown={() => offerProbe(domain)}
          onClick={() => offerProbe(domain)}
        >
          <span className="clip">{domain}</span>
        </Button>
      ))}
    </div>
  );
}
