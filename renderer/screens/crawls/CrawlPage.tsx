import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { groupBy, sum } from '../../../shared/basics/collections';
import { formatCount, formatDuration, formatShare, formatTime, plural } from '../../../shared/basics/format';
import { cdnColumns, describeChallenges } from '../../../shared/census/cdns';
import { SLOTS } from '../../../shared/census/method';
import { BREAKDOWN_COLUMNS } from '../../../shared/crawls/breakdown';
import {
  cardCount,
  describeOrigin,
  describeUnprocessed,
  type CrawlSummary,
} from '../../../shared/crawls/crawls';
import { INTERRUPTION_TEXT, type Interruption } from '../../../shared/crawls/holds';
import { listLabel } from '../../../shared/crawls/lists';
import { provenanceOf } from '../../../shared/crawls/provenance';
import { queries } from '../../api/client';
import { useLive } from '../../app/app-store';
import { hrefOf } from '../../app/route';
import { Facts, Stats, Table, type Stat } from '../../components/data';
import { Page, Panel } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { CrawlActions, HoldNotice } from './CrawlActions';
import { crawlAgain } from './list-choice';
import { Outcomes } from './Outcomes';
import { RangeBars, StateBadge, ThroughputChart } from './progress';

export function CrawlPage({ id }: { id: number }): ReactNode {
  const stored = useQuery(queries.crawls.get.queryOptions({ input: { id } }));
  const { running, throughput, recent, failure } = useLive((live) => live);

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
          <Outcomes crawl={crawl} />
          <BreakdownPanels crawl={crawl} />
          <CdnPanel crawl={crawl} />
          <Provenance crawl={crawl} />
        </Page>
      )}
    </Loaded>
  );
}

function statsOf({ listed, checked, unprocessed, totals, live, runs, list }: CrawlSummary): Stat[] {
  const cards = cardCount(totals);
  const seconds = sum(
    runs,
    ({ startedAt, endedAt }) => (Date.parse(endedAt ?? startedAt) - Date.parse(startedAt)) / 1000,
  );
  const pace: Stat[] = live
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

function CdnPanel({ crawl: { cdns, checked } }: { crawl: CrawlSummary }): ReactNode {
  if (!cdns?.length) return null;
  const advice = describeChallenges(cdns);
  return (
    <Panel flush title="CDNs and bot challenges">
      <Table label="CDNs" rows={cdns} columns={cdnColumns(checked)} />
      {advice && <p className="muted small table-note">{advice}</p>}
    </Panel>
  );
}

function BreakdownPanels({ crawl: { breakdown, list } }: { crawl: CrawlSummary }): ReactNode {
  return [...groupBy(breakdown ?? [], ({ column }) => column)].map(([column, rows]) => (
    <Panel key={column} flush title={`Cards by ${column}${list.sample ? ', unweighted in the sample' : ''}`}>
      <Table
        label={`Cards by ${column}`}
        rows={rows}
        columns={BREAKDOWN_COLUMNS.map(([heading, cell], index) => ({ heading, cell, numeric: index > 0 }))}
      />
    </Panel>
  ));
}

const MOST_INTERRUPTIONS = 20;

function interruptionFact({ kind, startedAt, endedAt }: Interruption): [label: string, value: string] {
  const [time, text] = [formatTime(startedAt), INTERRUPTION_TEXT[kind]];
  if (endedAt === null) return [time, `${text} · ongoing`];
  const seconds = Math.ceil((Date.parse(endedAt) - Date.parse(startedAt)) / 1000);
  return [time, seconds > 0 ? `${text} · ${formatDuration(seconds)}` : text];
}

function Provenance({ crawl }: { crawl: CrawlSummary }): ReactNode {
  const { interruptions } = crawl;
  return (
    <div className="columns top">
      <Panel title="Where the figures come from">
        <Facts facts={provenanceOf(crawl)} />
      </Panel>
      <Panel title="Interruptions">
        {interruptions.length === 0 ? (
          <p className="muted">
            None. Problems with this computer or its network are listed here, and are not counted as failures
            of sites.
          </p>
        ) : (
          <Facts facts={interruptions.slice(-MOST_INTERRUPTIONS).map(interruptionFact)} />
        )}
        {interruptions.length > MOST_INTERRUPTIONS && (
          <p className="muted small">
            The latest {MOST_INTERRUPTIONS} of {formatCount(interruptions.length)}.
          </p>
        )}
      </Panel>
    </div>
  );
}
