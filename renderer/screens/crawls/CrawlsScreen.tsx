import { useQuery } from '@tanstack/react-query';
import { Plus, Radar, Upload } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatBytes, formatCount, formatTime } from '../../../shared/basics/format';
import { CRAWL_FILE_LIMITS, describeCrawlImport, LIMITS_TEXT } from '../../../shared/crawls/crawl-files';
import { cardCount, describeOrigin, type CrawlSummary } from '../../../shared/crawls/crawls';
import { listLabel } from '../../../shared/crawls/lists';
import { api, queries } from '../../api/client';
import { useInfo, useLive } from '../../app/app-store';
import { go, hrefOf, useRoute } from '../../app/route';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/dialogs';
import { DropZone } from '../../components/fields';
import { Page, Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import type { Column } from '../../components/tables';
import { Table } from '../../components/tables';
import { toast } from '../../components/toasts';
import { RestoreDialog } from '../settings/BackupsPanel';
import { Welcome } from '../welcome/Welcome';
import { CrawlPage } from './CrawlPage';
import './crawls.css';
import { NewCrawl } from './NewCrawl';
import { OutcomeBar, StateBadge } from './progress';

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

function ImportCrawlDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [file, setFile] = useState<File>();

  async function add(): Promise<void> {
    if (!file) return;
    // The connection would close on a message of this size.
    if (file.size > CRAWL_FILE_LIMITS.bytes) throw new Error(`This file is too large. ${LIMITS_TEXT}`);
    const result = await api.crawls.import(file);
    toast(describeCrawlImport(result));
    go('crawls', result.crawl.id);
  }
  return (
    <Confirm
      title="Import a crawl"
      verb="Import the crawl"
      look="primary"
      disabled={!file}
      onConfirm={add}
      onClose={onClose}
    >
      <p className="muted">
        A crawl file holds one finished crawl from another lab or data folder. Once it is imported, you can
        search it, compare it with yours, and create its edition. Your removals apply to it, and no site is
        contacted.
      </p>
      <DropZone title={file?.name ?? 'Drop a crawl file here, or choose one'} onFile={setFile}>
        {file ? formatBytes(file.size) : "Its author creates it with Export, on the crawl's page."}
      </DropZone>
    </Confirm>
  );
}
