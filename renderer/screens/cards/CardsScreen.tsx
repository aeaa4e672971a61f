import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { format } from 'jsonc-parser';
import { IdCard, ScanSearch, SearchX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useState } from 'react';
import { formatCount, formatTime, plural } from '../../../shared/basics/format';
import type { CardRow, FoundCards } from '../../../shared/cards/cards';
import { cardCount, describeUnfinished, type CrawlSummary } from '../../../shared/crawls/crawls';
import { api, queries } from '../../api/client';
import type { CardView } from '../../app/drafts';
import { go } from '../../app/route';
import { Button, CopyButton, ExportButton } from '../../components/actions';
import { Grid, JsonCode, OutcomeTag, type Column } from '../../components/data';
import { SearchBox } from '../../components/fields';
import { Page, Panel, Tabs } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { startProbe } from '../probe/probe-store';
import { useCardView } from './card-filters';
import { CardOverview } from './CardOverview';
import './cards.css';
import { CardValidation } from './CardValidation';
import { FacetList } from './FacetList';

const REFRESH_MS = 3_000;
const NOTHING_FOUND: FoundCards = { rows: [], facets: {}, unlisted: {} };

const columnsFor = (place: string): Column<CardRow>[] => [
  { heading: place, width: '54px', numeric: true, muted: true, cell: ({ rank }) => formatCount(rank) },
  { heading: 'Domain', cell: ({ domain }) => domain },
  { heading: 'Shape', width: '82px', cell: ({ shape }) => <OutcomeTag outcome={shape} /> },
  { heading: 'Agent', width: 'minmax(0, 1.1fr)', cell: ({ name }) => name },
  { heading: 'Skills', width: '36px', numeric: true, cell: ({ skills }) => skills },
];

export function CardsScreen(): ReactNode {
  const crawls = useQuery(queries.crawls.all.queryOptions());
  const [view] = useCardView();
  return (
    <Loaded query={crawls}>
      {(all) => {
        const crawl = all.find(({ id }) => id === view.crawlId) ?? all[0];
        if (crawl) return <CardBrowser key={crawl.id} crawls={all} crawl={crawl} />;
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
  const change = (part: Partial<CardView>): void => setView({ ...view, ...part });
  const { filters, allOf } = view;
  const search = useSettled(view.search);
  const found = useQuery(
    queries.cards.search.queryOptions({
      input: { crawlId: crawl.id, search, filters, allOf },
      refetchInterval: crawl.state === 'running' && REFRESH_MS,
      // The search box and the facets stay under the user's hands, and the old rows are dimmed.
      placeholderData: keepPreviousData,
    }),
  );
  const rows = found.data?.rows ?? [];
  const isStale = !found.error && (!found.data || found.isPlaceholderData || search !== view.search);
  const isRanked = crawl.list.isRanked !== false;
  const place = isRanked ? 'Rank' : 'Row';
  const selected = rows.find(({ id }) => id === view.selectedId);
  const isFiltered = view.search !== '' || Object.values(filters).some((values) => values?.length);
  const clear = (
    <Button small onClick={() => change({ search: '', filters: {}, allOf: [] })}>
      Clear filters
    </Button>
  );

  const actions = (
    <>
      <CrawlPicker crawls={crawls} value={crawl.id} onChange={(crawlId) => change({ crawlId })} />
      {(['csv', 'json'] as const).map((format) => (
        <ExportButton
          key={format}
          disabled={isStale || !found.data}
          file={`cards-crawl-${crawl.id}.${format}`}
          of={() => api.cards.export({ crawlId: crawl.id, ids: rows.map(({ id }) => id), format })}
        >
          {format.toUpperCase()}
        </ExportButton>
      ))}
    </>
  );
  return (
    <Page fill title="Cards" subtitle={describeUnfinished(crawl) ?? undefined} actions={actions}>
      <div className="split card-browser" data-open={selected !== undefined} aria-busy={isStale}>
        <FacetList found={found.data ?? NOTHING_FOUND} view={view} isRanked={isRanked} onChange={change} />
        <Panel flush>
          <div className="toolbar row">
            <SearchBox
              label="Search names, descriptions, skills and URLs"
              value={view.search}
              onChange={(text) => change({ search: text })}
            />
            <span className="muted number" role="status">
              {isStale ? 'Searching…' : found.data && plural(rows.length, 'card')}
            </span>
            {isFiltered && rows.length > 0 && clear}
          </div>
          <Loaded query={found}>
            {() =>
              rows.length > 0 ? (
                <Grid
                  // Another search starts at the top.
                  key={JSON.stringify([search, filters, allOf])}
                  label="Cards"
                  rows={rows}
                  columns={columnsFor(place).slice(0, selected ? 3 : undefined)}
                  selected={(row) => row === selected}
                  onSelect={({ id }) => change({ selectedId: id })}
                />
              ) : isFiltered ? (
                <Empty icon={SearchX} title="Nothing matches" action={clear} />
              ) : (
                <NoCards crawl={crawl} />
              )
            }
          </Loaded>
        </Panel>
        {selected && (
          <CardPane row={selected} place={place} onClose={() => change({ selectedId: undefined })} />
        )}
      </div>
    </Page>
  );
}

function NoCards({ crawl: { state, totals } }: { crawl: CrawlSummary }): ReactNode {
  return (
    <Empty
      icon={IdCard}
      title={state === 'finished' ? 'This crawl has no cards to show' : 'No card found yet'}
    >
      {cardCount(totals) > 0 && state === 'finished'
        ? 'They were removed on request.'
        : 'Cards are rare: expect a few hundred in a million domains.'}
    </Empty>
  );
}

interface CardPaneProps {
  row: CardRow;
  /** What its number in the list is called. */
  place: string;
  onClose: () => void;
}

function CardPane({ row: { id, domain }, place, onClose }: CardPaneProps): ReactNode {
  const stored = useQuery(queries.cards.get.queryOptions({ input: { id } }));
  const [tab, setTab] = useState<string>();
  const actions = (
    <>
      <Button small icon={ScanSearch} onClick={() => startProbe(domain)}>
        Probe
      </Button>
      <Button small look="quiet" icon={X} aria-label="Close the card" onClick={onClose} />
    </>
  );
  return (
    <Panel flush title={domain} actions={actions}>
      <Loaded query={stored}>
        {({ card, body }) => (
          <Tabs
            label="Views of the card"
            initial={tab}
            onChange={setTab}
            tabs={{
              Overview: (
                <CardOverview
                  facts={card}
                  body={body}
                  more={[
                    [place, formatCount(card.rank)],
                    ['Fetched', formatTime(card.fetchedAt)],
                  ]}
                />
              ),
              Validation: <CardValidation text={body} />,
              JSON: (
                <div className="stack tight">
                  <div className="push">
                    <CopyButton text={() => body}>Copy as served</CopyButton>
                  </div>
                  <JsonCode text={indented(body)} label="The card's JSON" />
                </div>
              ),
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}

/** Beyond this, deep nesting could make the indents swamp the text. */
const MOST_BRACKETS = 2_000;

/** Changes only the white space, so that long numbers and repeated keys stay as they were served. */
function indented(json: string): string {
  if ((json.match(/[[{]/g)?.length ?? 0) > MOST_BRACKETS) return json;
  let done = 0;
  const parts = format(json, undefined, { insertSpaces: true, tabSize: 2 }).map(
    ({ offset, length, content }) => {
      const part = json.slice(done, offset) + content;
      done = offset + length;
      return part;
    },
  );
  return parts.join('') + json.slice(done);
}
