import type { ReactNode } from 'react';
import { formatCount } from '../../../shared/basics/format';
import type { ListSelection } from '../../../shared/crawls/lists';
import { Field, Segmented } from '../../components/fields';
import { Panel } from '../../components/layout';

export interface Extent {
  kind: 'all' | 'top' | 'sample';
  top: string;
  perRange: string;
  seed: string;
}

export function selectionOf({ kind, top, perRange, seed }: Extent): ListSelection | null {
  const [count, size, seedValue] = [top, perRange, seed].map((text) =>
    /^\d{1,9}$/.test(text) ? Number(text) : -1,
  ) as [number, number, number];
  if (kind === 'top') return count > 0 ? { top: count } : null;
  if (kind === 'sample')
    return size > 0 && seedValue >= 0 ? { sample: { perRange: size, seed: seedValue } } : null;
  return {};
}

export function ExtentPanel({
  extent,
  keptTop,
  onChange,
}: {
  extent: Extent;
  /** Set if the source is an earlier crawl that kept only the top of its list. */
  keptTop?: number | null;
  onChange: (extent: Extent) => void;
}): ReactNode {
  const number = (key: 'top' | 'perRange' | 'seed', label: string): ReactNode => (
    <Field
      label={label}
      type="number"
      min={key === 'seed' ? 0 : 1}
      value={extent[key]}
      onChange={(value) => onChange({ ...extent, [key]: value })}
    />
  );
  return (
    <Panel title="How much of it">
      <Segmented<Extent['kind']>
        label="How much of the list"
        value={extent.kind}
        onChange={(kind) => onChange({ ...extent, kind })}
        options={[
          ['all', keptTop ? `Its top ${formatCount(keptTop)}` : 'Whole list'],
          ['top', 'Top ranks'],
          ['sample', 'Random sample'],
        ]}
      />
      {keptTop && (
        <p className="muted small">
          That crawl kept only the top of its list. For more, choose the list itself.
        </p>
      )}
      {extent.kind === 'top' && number('top', 'Best-ranked domains')}
      {extent.kind === 'sample' && (
        <div className="fields">
          {number('perRange', 'Domains from each range')}
          {number('seed', 'Seed')}
        </div>
      )}
    </Panel>
  );
}
