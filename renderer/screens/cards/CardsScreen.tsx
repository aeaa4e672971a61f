import { Download, IdCard, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CardRow } from '../../../shared/cards';
import { cardCount, type CrawlSummary } from '../../../shared/crawls';
import { formatCount, plural } from '../../../shared/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { useLive } from '../../app/app-store';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { OutcomeTag } from '../../components/data';
import { SearchBox } from '../../components/fields';
import { Grid, type Column } from '../../components/Grid';
import { Page, Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { Empty, Loaded } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { useCardView } from './card-filters';
import { CardPane } from './CardPane';
import './cards.css';
import { FacetList } from './FacetList';

/** While a crawl runs, the list is read again after so many more domains. */
const REFRESH_EVERY = 500;

const COLUMNS: Column<CardRow>[] = [
  {
    heading: 'Rank',
    width: '54px',
    numeric: true,
    cell: ({ rank }) => <span className="muted">{formatCount(rank)}</span>,
  },
  { heading: 'Domain', width: 'minmax(0, 1fr)', cell: ({ domain }) => domain },
  { heading: 'Shape', width: '82px', cell: ({ shape }) => <OutcomeTag outcome={shape} /> },
  { heading: 'Agent', width: 'minmax(0, 1.1fr)', cell: ({ name }) => name },
  { heading: 'Skills', width: '36px', numeric: true, cell: ({ skills }) => skills },
];

export function CardsScreen(): ReactNode {
  const crawls = useQuery(() => api.crawls.all());
  const [view] = useCardView();
  return (
    <Loaded query={crawls}>
      {(all) => {
        const crawl = all.find(({ id }) => id === view.crawlId) ?? all[0];
        if (crawl) return <CardBrowser crawls={all} crawl={crawl} />;
        return (
          <Page title="Cards">
            <Empty
              icon={IdCard}
              title="No cards yet"
              action={
                <Button look="primary" onClick={() => go('crawls', 'new')}>
                  Start a crawl
                </Button>
              }
            >
              The cards that a crawl finds appear here as it runs.
            </Empty>
          </Page>
        );
      }}
    </Loaded>
  );
}

function CardBrowser({ crawls, crawl }: { crawls: CrawlSummary[]; crawl: CrawlSummary }): ReactNode {
  const [view, setView] = useCardView();
  const progress = useLive(({ running }) =>
    running?.id === crawl.id ? Math.floor(running.checked / REFRESH_EVERY) : 0,
  );
  const query = { crawlId: crawl.id, search: useSettled(view.search), filters: view.filters };
  const found = useQuery(() => api.cards.search(query), [query, progress]);
  const exportAs = useAction(async (format: 'csv' | 'json') =>
    saveFile(`cards-crawl-${crawl.id}.${format}`, await api.cards.export({ ...query, format })),
  );
  const isFiltered = view.search !== '' || Object.values(view.filters).some((values) => values.length > 0);
  const clear = (
    <Button small onClick={() => setView({ ...view, search: '', filters: {} })}>
      Clear filters
    </Button>
  );

  const actions = (
    <>
      <CrawlPicker crawls={crawls} value={crawl.id} onChange={(crawlId) => setView({ ...view, crawlId })} />
      <Button icon={Download} onClick={() => exportAs.run('csv')}>
        CSV
      </Button>
      <Button icon={Download} onClick={() => exportAs.run('json')}>
        JSON
      </Button>
    </>
  );
  return (
    <Page fill title="Cards" actions={actions}>
      <Loaded query={found}>
        {({ rows, facets }) => {
          const selected = rows.find(({ id }) => id === view.selectedId);
          return (
            <div className="card-browser" data-open={selected !== undefined}>
              <FacetList
                counts={facets}
                filters={view.filters}
                onChange={(filters) => setView({ ...view, filters })}
              />
              <Panel flush>
                <div className="toolbar">
                  <SearchBox
                    label="Search names, descriptions and skills"
                    value={view.search}
                    onChange={(search) => setView({ ...view, search })}
                  />
                  <span className="muted number" role="status">
                    {plural(rows.length, 'card')}
                  </span>
                  {isFiltered && rows.length > 0 && clear}
                </div>
                {rows.length > 0 ? (
                  <Grid
                    label="Cards"
                    rows={rows}
                    columns={selected ? COLUMNS.slice(0, 3) : COLUMNS}
                    selected={(row) => row === selected}
                    onSelect={({ id }) => setView({ ...view, selectedId: id })}
                  />
                ) : isFiltered ? (
                  <Empty icon={SearchX} title="Nothing matches" action={clear} />
                ) : (
                  <Empty
                    icon={IdCard}
                    title={
                      crawl.state === 'finished' ? 'This crawl has no cards to show' : 'No card found yet'
                    }
                  >
                    {cardCount(crawl.totals) > 0 && crawl.state === 'finished'
                      ? 'They were removed on request.'
                      : 'Cards are rare: expect a few hundred in a million domains.'}
                  </Empty>
                )}
              </Panel>
              {selected && (
                <CardPane
                  id={selected.id}
                  domain={selected.domain}
                  onClose={() => setView({ ...view, selectedId: undefined })}
                />
              )}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
