import { useQuery } from '@tanstack/react-query';
import { ArrowRight, GitCompareArrows, IdCard, ScanSearch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import type { CardChange, Comparison } from '../../../shared/reports/comparison';
import {
  changeLabel,
  describeChanges,
  describeFieldTally,
  describeTotals,
  summariseChanges,
  totalsSideBySide,
} from '../../../shared/reports/comparison';
import { api, queries } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { go, useRoute } from '../../app/route';
import { Button, ExportButton } from '../../components/actions';
import { Badge, Grid, OutcomeTag, Table, type Column } from '../../components/data';
import { Checkbox, SearchBox, Select } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, Loaded, Notices, type Tone } from '../../components/states';
import { showCards } from '../cards/card-filters';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { startProbe } from '../probe/probe-store';

const FIELDS_SHOWN = 8;

type Crawls = Record<'all' | 'finished', CrawlSummary[]>;

export function Compare(crawls: Crawls): ReactNode {
  if (crawls.all.length > 1) return <Pair {...crawls} />;
  const start = (
    <Button look="primary" onClick={() => go('crawls', 'new')}>
      Start a crawl
    </Button>
  );
  return (
    <Empty icon={GitCompareArrows} title="A comparison needs two crawls" action={start}>
      It shows which cards are new, gone or changed between them.
    </Empty>
  );
}

function Pair({ all, finished }: Crawls): ReactNode {
  const [, , ...chosen] = useRoute();
  const [withDetails, setWithDetails] = useState(false);
  const latest = finished.length > 1 ? finished : all;
  const [a, b] = [0, 1].map((side) => Number(chosen[side]) || latest[1 - side]?.id) as [number, number];
  const found = useQuery(queries.reports.compare.queryOptions({ input: { a, b } }));
  return (
    <>
      <div className="row">
        <CrawlPicker
          label="Earlier crawl"
          crawls={all}
          value={a}
          onChange={(id) => go('reports', 'compare', id, b)}
        />
        <ArrowRight size={16} className="muted" />
        <CrawlPicker
          label="Later crawl"
          crawls={all}
          value={b}
          onChange={(id) => go('reports', 'compare', a, id)}
        />
        <span className="push" />
        <Checkbox checked={withDetails} onChange={setWithDetails}>
          Show the details of each outcome
        </Checkbox>
      </div>
      <Loaded query={found}>
        {(comparison) => (
          <>
            <Notices tone="warning" texts={comparison.warnings} />
            <Panel title="What changed">
              <ul className="stack tight">
                {[
                  `${summariseChanges(comparison)}.`,
                  ...describeChanges(comparison),
                  ...comparison.changedFields.slice(0, FIELDS_SHOWN).map(describeFieldTally),
                ].map((sentence) => (
                  <li key={sentence} className="wrap">
                    {sentence}
                  </li>
                ))}
              </ul>
            </Panel>
            <Panel flush>
              <Table
                label="Totals side by side"
                rows={totalsSideBySide(comparison, withDetails)}
                columns={[
                  {
                    heading: 'Outcome',
                    cell: ({ outcome, detail }) =>
                      detail ? (
                        <span className="detail-row muted wrap">{detail}</span>
                      ) : (
                        <OutcomeTag outcome={outcome} />
                      ),
                  },
                  ...[`Crawl ${a}`, `Crawl ${b}`, 'Change'].map((heading, index) => ({
                    heading,
                    numeric: true,
                    cell: ({ cells }: { cells: string[] }) => cells[index],
                  })),
                ]}
              />
              {describeTotals(comparison) && (
                <p className="muted small table-note">{describeTotals(comparison)}</p>
              )}
            </Panel>
            <CardChanges key={`${a} ${b}`} comparison={comparison} />
          </>
        )}
      </Loaded>
    </>
  );
}

const TONES: Record<CardChange['kind'], Tone> = {
  new: 'ok',
  gone: 'problem',
  changed: 'info',
  'not-asked': 'neutral',
};

const KINDS = [
  ['all', 'All'],
  ['new', 'New'],
  ['gone', 'Gone'],
  ['changed', 'Changed'],
  ['not-asked', 'Not compared'],
] as const;

const CHANGE_COLUMNS: Column<CardChange>[] = [
  {
    heading: 'Card',
    width: '96px',
    cell: (change) => <Badge tone={TONES[change.kind]}>{changeLabel(change)}</Badge>,
  },
  { heading: 'Domain', cell: ({ domain }) => domain },
  {
    heading: 'In the other crawl',
    width: 'minmax(0, 0.9fr)',
    muted: true,
    cell: ({ absence, fieldCount }) => absence ?? `differs in ${plural(fieldCount, 'field')}`,
  },
];

function asCsv(changes: readonly CardChange[]): Promise<string> {
  const rows = changes.map(({ domain, kind, absence, fieldCount, fields }) => [
    domain,
    kind,
    absence,
    fieldCount,
    fields.map(({ path }) => path).join(' '),
  ]);
  return api.reports.asCsv({ columns: ['domain', 'kind', 'absence', 'changed_fields', 'paths'], rows });
}

function CardChanges({ comparison }: { comparison: Comparison }): ReactNode {
  const { a, b, unchanged } = comparison;
  const [view, setView] = useDraft(`card-changes-${a}-${b}`, { kind: 'all', search: '' });
  const { domain, kind: shownKind, search } = view;
  const changes = comparison.changes.filter(
    (change) =>
      [change.kind, 'all'].includes(shownKind) && change.domain.includes(search.trim().toLowerCase()),
  );
  // Coming back from a card or a probe returns to this part of the page.
  const [returnHere] = useState(
    () => (element: HTMLElement | null) => void (domain && element?.scrollIntoView()),
  );
  const actions = (
    <>
      <Select
        bare
        label="Kind of difference"
        value={shownKind}
        options={KINDS}
        onChange={(kind) => setView({ ...view, kind })}
      />
      <SearchBox
        label="Filter by domain"
        value={search}
        onChange={(text) => setView({ ...view, search: text })}
      />
      <ExportButton file={`changes-${a}-${b}.csv`} of={() => asCsv(changes)}>
        Export the list as CSV
      </ExportButton>
    </>
  );
  const selected =
    changes.find((change) => change.domain === domain) ??
    changes.find(({ kind }) => kind === 'changed') ??
    changes[0];

  if (comparison.changes.length === 0)
    return (
      <Panel>
        <Empty icon={GitCompareArrows} title="No card differs">
          {plural(unchanged, 'card')} in both crawls.
        </Empty>
      </Panel>
    );
  return (
    <div className="stack" ref={returnHere}>
      <div className="row">{actions}</div>
      <div className="card-changes columns">
        <Panel flush title="Cards that differ">
          <Grid
            label="Cards that differ"
            rows={changes}
            columns={CHANGE_COLUMNS}
            selected={(row) => row === selected}
            onSelect={(row) => setView({ ...view, domain: row.domain })}
          />
        </Panel>
        {selected ? (
          <Difference selected={selected} onLeave={() => setView({ ...view, domain: selected.domain })} />
        ) : (
          <Panel>
            <Empty icon={GitCompareArrows} title="No card fits the filter">
              Choose another kind, or clear the search.
            </Empty>
          </Panel>
        )}
      </div>
    </div>
  );
}

function Difference({ selected, onLeave }: { selected: CardChange; onLeave: () => void }): ReactNode {
  return (
    <Panel title={selected.domain}>
      <div className="row flow" onClickCapture={onLeave}>
        {selected.cards.map(({ crawlId, cardId }) => (
          <Button
            key={crawlId}
            small
            icon={IdCard}
            onClick={() => showCards(crawlId, {}, { search: selected.domain, selectedId: cardId })}
          >
            Open the card in crawl {crawlId}
          </Button>
        ))}
        <Button small icon={ScanSearch} onClick={() => startProbe(selected.domain)}>
          Probe the site now
        </Button>
      </div>
      {selected.absence && (
        <p>
          The other crawl has no card for it: {selected.absence}.{' '}
          <span className="muted">
            No result is stored for a domain without a card, but a probe shows what the site answers now.
          </span>
        </p>
      )}
      <div className="scroll stack" tabIndex={0} role="group" aria-label="Fields that differ">
        {selected.fields.map(({ path, before, after }) => (
          <div key={path} className="field-change mono wrap">
            {path}
            {before !== null && <del data-tone="problem">− {before}</del>}
            {after !== null && <ins data-tone="ok">+ {after}</ins>}
          </div>
        ))}
        {selected.fieldCount > selected.fields.length && (
          <p className="muted">And {plural(selected.fieldCount - selected.fields.length, 'more field')}.</p>
        )}
      </div>
    </Panel>
  );
}
