import { ScanSearch, IdCard, GitCompareArrows } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { changeLabel } from '../../../shared/reports/comparison-view';
import { plural } from '../../../shared/basics/format';
import type { CardChange, Comparison } from '../../../shared/reports/comparison';
import { Button } from '../../components/Button';
import { Badge } from '../../components/data';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { Empty, type Tone } from '../../components/states';
import { showCards } from '../cards/card-filters';
import { startProbe } from '../probe/probe-store';

const TONES: Record<CardChange['kind'], Tone> = {
  new: 'ok',
  gone: 'problem',
  changed: 'info',
  'not-asked': 'neutral',
};

const COLUMNS: Column<CardChange>[] = [
  {
    heading: 'Card',
    width: '76px',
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

export function CardChanges({ comparison }: { comparison: Comparison }): ReactNode {
  const { changes, unchanged } = comparison;
  const [domain, setDomain] = useState<string>();
  const selected =
    changes.find((change) => change.domain === domain) ??
    changes.find(({ kind }) => kind === 'changed') ??
    changes[0];

  if (!selected)
    return (
      <Panel>
        <Empty icon={GitCompareArrows} title="No card differs">
          {plural(unchanged, 'card')} in both crawls.
        </Empty>
      </Panel>
    );
  return (
    <div className="card-changes">
      <Panel flush title="Cards that differ">
        <Grid
          label="Cards that differ"
          rows={changes}
          columns={COLUMNS}
          selected={(row) => row === selected}
          onSelect={(row) => setDomain(row.domain)}
        />
      </Panel>
      <Panel title={selected.domain}>
        <div className="row flow">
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
    </div>
  );
}
