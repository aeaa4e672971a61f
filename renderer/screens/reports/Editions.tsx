import { useQuery } from '@tanstack/react-query';
import { BookCheck, Download, FileText, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import { headlineFigures } from '../../../shared/reports/figure-view';
import { api } from '../../api/connection';
import { ONCE, queries, refreshQueries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { go, hrefOf, useRoute } from '../../app/route';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Select } from '../../components/fields';
import { Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { Empty, Loaded, Notice } from '../../components/states';
import { FigurePanel } from './FigurePanel';
import { CreateEditionDialog } from './CreateEditionDialog';

export function Editions(): ReactNode {
  const [, , part] = useRoute();
  const found = useQuery({
    queryKey: ['editions'],
    queryFn: () => Promise.all([api.crawls.all(), api.reports.editions()]),
  });
  const [isCreating, setCreating] = useState(false);
  return (
    <Loaded query={found}>
      {([crawls, editions]) => {
        const finished = crawls.filter(({ state }) => state === 'finished');
        const id = Number(part) || editions[0]?.id;
        const shown = editions.find((each) => each.id === id);
        const own = finished.find(({ uid }) => uid === shown?.crawlUid);
        const first = (own ?? finished[0])?.id;
        const createButton = first && (
          <Button look={id ? undefined : 'primary'} icon={BookCheck} onClick={() => setCreating(true)}>
            {id ? 'Create another edition…' : 'Create edition…'}
          </Button>
        );
        return (
          <>
            {isCreating && first && (
              <CreateEditionDialog crawls={finished} first={first} onClose={() => setCreating(false)} />
            )}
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
                  {createButton}
                </div>
                <EditionView key={id} id={id} crawlId={own?.id} />
              </>
            ) : (
              <Empty
                icon={BookCheck}
                title="No edition yet"
                action={
                  createButton ?? (
                    <Button look="primary" onClick={() => go('crawls')}>
                      Go to Crawls
                    </Button>
                  )
                }
              >
                An edition is a fixed report of a finished crawl: one web page of figures, with the data and
                the SQL to check them. It names no site, so you can publish it.
              </Empty>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function EditionView({ id, crawlId }: { id: number; crawlId?: number }): ReactNode {
  const [isDeleting, setDeleting] = useState(false);
  async function remove(): Promise<void> {
    await api.reports.deleteEdition({ id });
    await refreshQueries();
    // The dialog can close with its edition, and the user may have moved on since.
    if (location.hash === hrefOf('reports', 'editions', id)) go('reports', 'editions');
  }
  const edition = useQuery(queries.reports.edition.queryOptions({ input: { id }, ...ONCE }));
  const download = useAction(async (part: 'page' | 'all') =>
    saveFile(`edition-${id}.${part === 'all' ? 'zip' : 'html'}`, await api.reports.download({ id, part })),
  );
  return (
    <Loaded query={edition}>
      {({ figures, findings, warnings, citation }) => (
        <>
          <div className="row">
            <Button look="primary" icon={Download} onClick={() => download.run('all')}>
              Download the edition
            </Button>
            <Button icon={FileText} onClick={() => download.run('page')}>
              Download the page only
            </Button>
            <span className="muted small">The full edition has the page, its data and the SQL.</span>
            <span className="push" />
            <Button
              look="quiet"
              icon={Trash2}
              aria-label="Delete this edition"
              onClick={() => setDeleting(true)}
            />
          </div>
          {isDeleting && (
            <Confirm
              title={`Delete edition ${id}?`}
              verb="Delete the edition"
              onConfirm={remove}
              onClose={() => setDeleting(false)}
            >
              <p>
                Its page and its data will be deleted from this data folder. Its crawl is kept, and so are any
                copies that you downloaded. A new edition may differ from it.
              </p>
            </Confirm>
          )}
          {findings.length > 0 ? (
            <Panel title={citation?.title ?? 'Findings'}>
              <ul className="stack tight">
                {findings.map((finding) => (
                  <li key={finding}>{finding}</li>
                ))}
              </ul>
            </Panel>
          ) : (
            <Notice tone="info">
              Create a new edition to add the visibility, validity and duplicate figures.
            </Notice>
          )}
          {warnings.length > 0 && (
            <Notice tone="warning">
              <strong>This crawl differs from the standard method.</strong> {warnings.join(' ')}
            </Notice>
          )}
          <div className="figures">
            {[...new Set([...headlineFigures(figures), ...figures])].map((figure) => (
              <FigurePanel key={figure.id} figure={figure} editionId={id} crawlId={crawlId} />
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}
