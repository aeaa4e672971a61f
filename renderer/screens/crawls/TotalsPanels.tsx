import type { ReactNode } from 'react';
import { formatShare, formatCount } from '../../../shared/basics/format';
import { CDN_NAMES, describeChallenges } from '../../../shared/census/cdns';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { Panel } from '../../components/layout';
import { Table } from '../../components/Table';
import { groupBy } from '../../../shared/basics/collections';
import { BREAKDOWN_COLUMNS } from '../../../shared/crawls/breakdown';

export function CdnPanel({ crawl: { cdns, checked } }: { crawl: CrawlSummary }): ReactNode {
  if (!cdns?.length) return null;
  const advice = describeChallenges(cdns);
  return (
    <Panel flush title="CDNs and bot challenges">
      <Table
        label="CDNs"
        rows={cdns}
        columns={[
          { heading: 'CDN', cell: ({ name }) => CDN_NAMES[name] },
          { heading: 'Domains', numeric: true, cell: ({ domains }) => formatCount(domains) },
          {
            heading: 'Share of checked',
            numeric: true,
            cell: ({ domains }) => formatShare(domains, checked),
          },
          { heading: 'Cards', numeric: true, cell: ({ cards }) => formatCount(cards) },
          { heading: 'Challenged', numeric: true, cell: ({ challenged }) => formatCount(challenged) },
          {
            heading: 'Share challenged',
            numeric: true,
            cell: (cdn) => formatShare(cdn.challenged, cdn.domains),
          },
        ]}
      />
      {advice && <p className="muted small table-note">{advice}</p>}
    </Panel>
  );
}

export function BreakdownPanels({ crawl: { breakdown, list } }: { crawl: CrawlSummary }): ReactNode {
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
