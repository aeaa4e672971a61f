import { useQuery } from '@tanstack/react-query';
import { Plus, Radar, Upload } from 'lucide-react';
import { type ReactNode } from 'react';
import { formatCount, formatTime } from '../../../shared/basics/format';
import { cardCount, describeOrigin, type CrawlSummary } from '../../../shared/crawls/crawls';
import { listLabel } from '../../../shared/crawls/lists';
import { queries } from '../../api/client';
import { useInfo, useLive } from '../../app/app-store';
import { go, hrefOf, useRoute } from '../../app/route';
import { Button } from '../../components/actions';
import type { Column } from '../../components/data';
import { Table } from '../../components/data';
import { Page, Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { Welcome } from '../welcome/Welcome';
import { CrawlPage } from './CrawlPage';
import './crawls.css';
import { importCrawl } from './import-crawl';
import { NewCrawl } from './NewCrawl';
import { OutcomeBar, StateBadge } from './progress';

export function CrawlsScreen(): ReactNode {
  const [, part] = useRoute();
  const { identity, hasCrawls } = useInfo();
  if (!identity && (!hasCrawls || part === 'new')) return <Welcome />;
  if (part === 'new') return <NewCrawl />;
  return Number(part) > 0 ? <CrawlPage key={part} id={Number(part)} /> : <CrawlList />;
}

function CrawlList(): ReactNode {
  const crawls = useQuery(queries.crawls.all.queryOptions());
  const running = useLive((live) => live.running);
  const newCrawl = (
    <Button look="primary" icon={Plus} onClick={() => go('crawls', 'new')}>
      New crawl
    </Button>
  );
  return (
    <Page
      title="Crawls"
      subtitle="A crawl checks each domain on a list once for an Agent Card."
      actions={
        <>
          <Button icon={Upload} onClick={importCrawl}>
            Import a crawl…
          </Button>
          {crawls.data?.length ? newCrawl : null}
        </>
      }
    >
      <Loaded query={crawls}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Radar} title="No crawl yet" action={newCrawl}>
              Rehearse on a random sample, which takes minutes. A million domains take about three hours.
            </Empty>
          ) : (
            <Panel flush>
              <Table
                label="Crawls"
                className="crawl-list"
                columns={COLUMNS}
                rows={all.map((crawl) => (crawl.id === running?.id ? running : crawl))}
                rowProps={({ id }) => ({ className: 'clickable', onClick: () => go('crawls', id) })}
              />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}

const COLUMNS: Column<CrawlSummary>[] = [
  {
    heading: 'Crawl',
    cell: (crawl) => (
      <>
        <a className="link" href={hrefOf('crawls', crawl.id)}>
          <strong>Crawl {crawl.id}</strong>
        </a>
        <div className="muted small wrap">{listLabel(crawl.list)}</div>
        {crawl.origin && <div className="muted small wrap">{describeOrigin(crawl)}</div>}
      </>
    ),
  },
  { heading: 'State', cell: (crawl) => <StateBadge crawl={crawl} /> },
  { heading: 'Started', muted: true, cell: ({ startedAt }) => formatTime(startedAt) },
  { heading: 'Outcomes', cell: ({ totals, listed }) => <OutcomeBar totals={totals} listed={listed} /> },
  { heading: 'Checked', numeric: true, cell: ({ checked }) => formatCount(checked) },
  { heading: 'Unprocessed', numeric: true, cell: ({ unprocessed }) => formatCount(unprocessed) },
  { heading: 'Cards', numeric: true, cell: ({ totals }) => formatCount(cardCount(totals)) },
];
