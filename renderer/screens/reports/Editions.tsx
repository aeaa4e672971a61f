import { useQuery } from '@tanstack/react-query';
import { BookCheck, Database, FileText, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatDate, formatTime } from '../../../shared/basics/format';
import { isLater, type CrawlSummary } from '../../../shared/crawls/crawls';
import { ONCE, api, queries, refreshQueries } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { go, useRoute } from '../../app/route';
import { Button, ExportButton, saveFile } from '../../components/actions';
import { Confirm, openDialog } from '../../components/dialogs';
import { Field, Select, bindFields } from '../../components/fields';
import { Empty, Loaded } from '../../components/states';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { openQuery } from './SqlConsole';

export function Editions(): ReactNode {
  const [, , part] = useRoute();
  const found = useQuery({
    queryKey: ['editions'],
    queryFn: () => Promise.all([api.crawls.all(), api.reports.editions()]),
  });
  return (
    <Loaded query={found}>
      {([crawls, editions]) => {
        const finished = crawls.filter(({ state }) => state === 'finished');
        const id = Number(part) || editions[0]?.id;
        const shown = editions.find((each) => each.id === id);
        const own = finished.find(({ uid }) => uid === shown?.crawlUid);
        const first = (own ?? finished[0])?.id;
        const createButton = first && (
          <Button
            look={id ? undefined : 'primary'}
            icon={BookCheck}
            onClick={() => openDialog(<CreateEditionDialog crawls={finished} first={first} />)}
          >
            {id ? 'Create another edition…' : 'Create edition…'}
          </Button>
        );
        if (!id)
          return (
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
              An edition is a fixed report of a finished crawl: one web page of figures, with the data and the
              SQL to check them. It names no site, so you can publish it.
            </Empty>
          );
        return (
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
            <EditionView key={id} id={id} />
          </>
        );
      }}
    </Loaded>
  );
}

function confirmDeleting(id: number): void {
  async function remove(): Promise<void> {
    await api.reports.deleteEdition({ id });
    await refreshQueries();
    go('reports', 'editions');
  }
  openDialog(
    <Confirm title={`Delete edition ${id}?`} verb="Delete the edition" onConfirm={remove}>
      <p>
        Its page and its data will be deleted from this data folder. Its crawl is kept, and so are any copies
        that you downloaded. A new edition may differ from it.
      </p>
    </Confirm>,
  );
}

function EditionView({ id }: { id: number }): ReactNode {
  const edition = useQuery(queries.reports.page.queryOptions({ input: { id }, ...ONCE }));
  return (
    <Loaded query={edition}>
      {(page) => (
        <>
          <div className="row">
            <ExportButton look="primary" file={`edition-${id}.zip`} of={() => api.reports.download({ id })}>
              Download the edition
            </ExportButton>
            <Button icon={FileText} onClick={() => saveFile(`edition-${id}.html`, page)}>
              Download the page only
            </Button>
            <Button icon={Database} onClick={() => openQuery({ sql: 'SELECT * FROM totals', editionId: id })}>
              Query its data
            </Button>
            <span className="push" />
            <Button
              look="quiet"
              icon={Trash2}
              aria-label="Delete this edition"
              onClick={() => confirmDeleting(id)}
            />
          </div>
          {/* No script runs in it. Its one link opens in the browser. */}
          <iframe
            className="edition box grow"
            title={`Edition ${id}`}
            sandbox="allow-popups allow-popups-to-escape-sandbox"
            srcDoc={`${page}<base target="_blank">`}
          />
        </>
      )}
    </Loaded>
  );
}

const NO_CRAWL = 0;

/** `crawls` are the finished ones, newest first. */
function CreateEditionDialog({ crawls, first }: { crawls: CrawlSummary[]; first: number }): ReactNode {
  const [{ crawlId, since }, choose] = useState({ crawlId: first, since: NO_CRAWL });
  const [credits, setCredits] = useDraft('citation', { authors: '', licence: '' });
  const [own, setOwn] = useState({ title: '', url: '', vantage: '' });
  const bindCredit = bindFields(credits, (change) => setCredits({ ...credits, ...change }));
  const bind = bindFields(own, (change) => setOwn({ ...own, ...change }));
  const crawl = crawls.find(({ id }) => id === crawlId);
  const earlier = crawls.filter((other) => crawl && isLater(crawl, other));
  async function create(): Promise<void> {
    const citation = { ...credits, title: own.title, url: own.url, authors: credits.authors.split(';') };
    const { id } = await api.reports.createEdition({
      crawlId,
      anew: true,
      since: since || undefined,
      citation,
      vantage: crawl?.vantage ? undefined : own.vantage,
    });
    go('reports', 'editions', id);
  }
  return (
    <Confirm title="Create an edition" verb="Create edition" look="primary" onConfirm={create}>
      <p className="muted">
        An edition is a citable report of one finished crawl, with its data. It never changes.
      </p>
      <CrawlPicker
        label="Finished crawl"
        crawls={crawls}
        value={crawlId}
        onChange={(id) => choose({ crawlId: id, since: NO_CRAWL })}
      />
      {earlier.length > 0 && (
        <Select
          label="Compare with an earlier crawl"
          value={since}
          onChange={(id) => choose({ crawlId, since: id })}
          options={[
            [NO_CRAWL, 'No earlier crawl'],
            ...earlier.map(({ id, startedAt }) => [id, `Crawl ${id} · ${formatDate(startedAt)}`] as const),
          ]}
        />
      )}
      <Field label="Title" placeholder="Public A2A Agent Cards, and the date" {...bind('title')} />
      <Field label="Authors" placeholder="With semicolons between them" {...bindCredit('authors')} />
      <Field label="Licence" placeholder="Such as CC BY 4.0" {...bindCredit('licence')} />
      <Field label="URL" placeholder="Where it will be published" {...bind('url')} />
      {!crawl?.vantage && (
        <Field
          label="Vantage point"
          placeholder="Where the crawl ran, such as: university network, Germany"
          {...bind('vantage')}
        />
      )}
      <p className="muted small">
        These text fields are optional, and appear in the edition as you write them. The edition is stored on
        this computer, and is not uploaded anywhere.
      </p>
    </Confirm>
  );
}
