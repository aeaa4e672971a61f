import { BookCheck, Download, FileText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatTime } from '../../../shared/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { go, useRoute } from '../../app/route';
import { Button } from '../../components/Button';
import { Select } from '../../components/fields';
import { saveFile } from '../../components/save-file';
import { Empty, ErrorNotice, Loaded, Notice } from '../../components/states';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { FigurePanel } from './FigurePanel';

export function Editions(): ReactNode {
  const [, , part] = useRoute();
  const found = useQuery(() => Promise.all([api.crawls.all(), api.reports.editions()]));
  const [chosen, setChosen] = useState<number>();
  const publish = useAction(
    async (crawlId: number) =>
      go('reports', 'editions', (await api.reports.publish({ crawlId, anew: true })).id),
    'form',
  );
  return (
    <Loaded query={found}>
      {([crawls, editions]) => {
        const crawlId = chosen ?? (crawls.find(({ state }) => state === 'finished') ?? crawls[0])?.id;
        const id = Number(part) || editions[0]?.id;
        const publisher = crawlId && (
          <>
            <CrawlPicker label="Crawl to publish" crawls={crawls} value={crawlId} onChange={setChosen} />
            <Button
              look={id ? undefined : 'primary'}
              icon={BookCheck}
              isBusy={publish.isBusy}
              onClick={() => publish.run(crawlId)}
            >
              {editions.some((each) => each.crawlId === crawlId) ? 'Publish it again' : 'Publish an edition'}
            </Button>
          </>
        );
        return (
          <>
            <ErrorNotice error={publish.error} />
            {id ? (
              <>
                <div className="row">
                  <Select
                    bare
                    label="Edition"
                    value={id}
                    onChange={(next) => go('reports', 'editions', next)}
                    options={editions.map((each) => [
                      each.id,
                      `Edition ${each.id} · crawl ${each.crawlId} · ${formatTime(each.publishedAt)}`,
                    ])}
                  />
                  <span className="push" />
                  {publisher}
                </div>
                <EditionView id={id} />
              </>
            ) : (
              <Empty
                icon={BookCheck}
                title="No edition yet"
                action={
                  publisher ?? (
                    <Button look="primary" onClick={() => go('crawls', 'new')}>
                      Start a crawl
                    </Button>
                  )
                }
              >
                An edition is a finished crawl's figures as one page, with the data and the SQL to check them.
                It names no site, and never changes.
              </Empty>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function EditionView({ id }: { id: number }): ReactNode {
  const edition = useQuery(() => api.reports.edition({ id }), [id], { once: true });
  const download = useAction(async (part: 'page' | 'all') =>
    saveFile(`edition-${id}.${part === 'all' ? 'zip' : 'html'}`, await api.reports.download({ id, part })),
  );
  return (
    <Loaded query={edition}>
      {({ figures, warnings }) => (
        <>
          <div className="row">
            <Button look="primary" icon={Download} onClick={() => download.run('all')}>
              Download the edition
            </Button>
            <Button icon={FileText} onClick={() => download.run('page')}>
              Page only
            </Button>
            <span className="muted small">
              The page, the aggregates as CSV and SQLite, and the queries that run on them.
            </span>
          </div>
          {warnings.length > 0 && (
            <Notice tone="warning">
              <strong>This crawl departs from the method.</strong> {warnings.join(' ')}
            </Notice>
          )}
          <div className="figures">
            {figures.map((figure) => (
              <FigurePanel key={figure.id} figure={figure} editionId={id} />
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}
