import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { sum } from '../../../shared/basics/collections';
import {
  describeOrigin,
  cardCount,
  describeUnprocessed,
  type CrawlSummary,
} from '../../../shared/crawls/crawls';
import { formatCount, formatDuration, formatShare, formatTime, plural } from '../../../shared/basics/format';
import { listLabel } from '../../../shared/crawls/lists';
import { SLOTS } from '../../../shared/census/method';
import { queries } from '../../api/queries';
import type { Cell } from '../../app/draft-types';
import { useLive } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { hrefOf } from '../../app/route';
import { Stats } from '../../components/data';
import { Page } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { BreakdownPanels, CdnPanel } from './TotalsPanels';
import { CrawlActions } from './CrawlActions';
import { DrillDown } from './DrillDown';
import { HoldNotice } from './HoldNotice';
import { OutcomeTable } from './OutcomeTable';
import { Provenance } from './Provenance';
import { RangeBars } from './RangeBars';
import { crawlAgain } from './SourcePanel';
import { StateBadge } from './StateBadge';
import { ThroughputChart } from './ThroughputChart';

export function CrawlPage({ id }: { id: number }): ReactNode {
  const stored = useQuery(queries.crawls.get.queryOptions({ input: { id } }));
  const { running, throughput, recent, failure } = useLive((live) => live);
  const [cell, setCell] = useDraft(`crawl-cell-${id}`, { outcome: 'card-v1' });
  function choose(next: Cell): void {
    setCell(next);
    // In a narrow window, the details lie below the table.
    document.querySelector('.drill-down')?.scrollIntoView({ block: 'nearest', behavior: 'smooth' });
  }

  return (
    <Loaded query={running?.id === id ? { refetch: stored.refetch, data: running, error: null } : stored}>
      {(crawl) => (
        <Page
          title={`Crawl ${id}`}
          beside={<StateBadge crawl={crawl} />}
          subtitle={`${listLabel(crawl.list)} · ${formatTime(crawl.startedAt)}${running?.id === id && !recent ? ' · run by another process' : ''}`}
          back={{ label: 'All crawls', href: hrefOf('crawls') }}
          actions={<CrawlActions crawl={crawl} />}
        >
          {failure && crawl.state === 'paused' && (
            <Notice tone="problem">The crawl stopped. {failure}</Notice>
          )}
          {crawl.origin && (
            <Notice tone="info">
              {describeOrigin(crawl)}. Canvass checked that its list, totals and cards agree, and cannot check
              that they are true.
            </Notice>
          )}
          {crawl.live?.hold && <HoldNotice id={id} live={crawl.live} />}
          {crawl.unprocessed > 0 && <Notice tone="neutral">{describeUnprocessed(crawl)}</Notice>}
          {crawl.list.sample && (
            <Notice
              tone="info"
              action={
                crawl.state === 'finished' && { label: 'Crawl the whole list…', run: () => crawlAgain(id) }
              }
            >
              This crawl is a random sample, so these totals count only the sampled domains. Its edition has
              estimates for the whole list.
            </Notice>
          )}
          <Stats stats={statsOf(crawl)} />
          <div className="columns">
            <RangeBars crawl={crawl} />
            {throughput?.crawlId === id && <ThroughputChart points={throughput.points} />}
          </div>
          <div className="outcomes">
            <OutcomeTable crawl={crawl} chosen={cell} onChoose={choose} />
            <DrillDown crawl={crawl} cell={cell} />
          </div>
          <BreakdownPanels crawl={crawl} />
          <CdnPanel crawl={crawl} />
          <Provenance crawl={crawl} />
        </Page>
      )}
    </Loaded>
  );
}

function statsOf({
  listed,
  checked,
  unprocessed,
  totals,
  live,
  runs,
  list,
}: CrawlSummary): [string, string, string][] {
  const cards = cardCount(totals);
  const seconds = sum(
    runs,
    ({ startedAt, endedAt }) => (Date.parse(endedAt ?? startedAt) - Date.parse(startedAt)) / 1000,
  );
  const pace: [string, string, string][] = live
    ? [
        ['Rate', formatCount(live.rate), 'domains/s'],
        ['Open requests', String(live.inFlight), `of ${SLOTS} at most`],
        [
          'Time left',
          live.secondsLeft === null ? '–' : formatDuration(live.secondsLeft),
          live.waiting > 0 ? `${formatCount(live.waiting)} wait for their servers` : 'at the recent rate',
        ],
      ]
    : [['Time spent', formatDuration(seconds), `in ${plural(runs.length, 'run')}`]];
  return [
    ['Checked', formatCount(checked), `of ${formatCount(listed)} domains`],
    [
      'Cards',
      formatCount(cards),
      `${formatShare(cards, checked)} of ${list.sample ? 'the sample, unweighted' : 'checked'}`,
    ],
    ...pace,
    ['Unprocessed', formatCount(unprocessed), unprocessed > 0 ? 'not checked' : 'none skipped'],
  ];
}
