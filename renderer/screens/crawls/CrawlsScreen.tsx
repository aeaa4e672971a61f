import { useQuery } from '@tanstack/react-query';
import { Upload, Plus, Radar } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { describeOrigin, cardCount, type CrawlSummary } from '../../../shared/crawls/crawls';
import { formatCount, formatTime } from '../../../shared/basics/format';
import { listLabel } from '../../../shared/crawls/lists';
import { queries } from '../../api/queries';
import { useInfo, useLive } from '../../app/app-store';
import { go, hrefOf, useRoute } from '../../app/route';
import { Button } from '../../components/Button';
import { Page, Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { RestoreDialog } from '../settings/RestoreDialog';
import { Welcome } from '../welcome/Welcome';
import { CrawlPage } from './CrawlPage';
import { ImportCrawlDialog } from './ImportCrawlDialog';
import './crawls.css';
import { NewCrawl } from './NewCrawl';
import { OutcomeBar } from './RangeBars';
import { StateBadge } from './StateBadge';

export function CrawlsScreen(): ReactNode {
  const [, part] = useRoute();
  const { identity, hasCrawls } = useInfo();
  // The dialog outlasts the welcome screen, which a restore puts an end to.
  const [isRestoring, setRestoring] = useState(false);
  if (isRestoring || (!identity && part !== 'import' && (!hasCrawls || part === 'new')))
    return (
      <>
        <Welcome onRestore={() => setRestoring(true)} />
        {isRestoring && <RestoreDialog onClose={() => setRestoring(false)} />}
      </>
    );
  if (part === 'new') return <NewCrawl />;
  return Number(part) > 0 ? (
    <CrawlPage key={part} id={Number(part)} />
  ) : (
    <CrawlList isImporting={part === 'import'} />
  );
}

function CrawlList({ isImporting }: { isImporting: boolean }): ReactNode {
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
          <Button icon={Upload} onClick={() => go('crawls', 'import')}>
            Import a crawl…
          </Button>
          {crawls.data?.length ? newCrawl : null}
        </>
      }
    >
      {isImporting && (
        <ImportCrawlDialog onClose={() => useRoute.getState()[1] === 'import' && go('crawls')} />
      )}
      <Loaded query={crawls}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Radar} title="No crawl yet" action={newCrawl}>
              A random sample gives an estimate in minutes. A million domains take about three hours.
            </Empty>
          ) : (
            <Panel flush>
              <table className="table crawl-list">
                <thead>
                  <tr>
                    <th>Crawl</th>
                    <th>State</th>
                    <th>Started</th>
                    <th>Outcomes</th>
                    <th className="number">Checked</th>
                    <th className="number">Unprocessed</th>
                    <th className="number">Cards</th>
                  </tr>
                </thead>
                <tbody>
                  {all.map((crawl) => (
                    <CrawlRow key={crawl.id} crawl={crawl.id === running?.id ? running : crawl} />
                  ))}
                </tbody>
              </table>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}

function CrawlRow({ crawl }: { crawl: CrawlSummary }): ReactNode {
  return (
    <tr className="clickable" onClick={() => go('crawls', crawl.id)}>
      <th>
        <a className="link" href={hrefOf('crawls', crawl.id)}>
          <strong>Crawl {crawl.id}</strong>
        </a>
        <div className="muted small wrap">{listLabel(crawl.list)}</div>
        {crawl.origin && <div className="muted small wrap">{describeOrigin(crawl)}</div>}
      </th>
      <td>
        <StateBadge crawl={crawl} />
      </td>
      <td className="muted">{formatTime(crawl.startedAt)}</td>
      <td>
        <OutcomeBar totals={crawl.totals} listed={crawl.listed} />
      </td>
      <td className="number">{formatCount(crawl.checked)}</td>
      <td className="number">{formatCount(crawl.unprocessed)}</td>
      <td className="number">{formatCount(cardCount(crawl.totals))}</td>
    </tr>
  );
}
