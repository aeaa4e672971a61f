import type { ReactNode } from 'react';
import { formatCount } from '../../../shared/basics/format';
import type { ListSelection } from '../../../shared/crawls/lists';
import type { Extent } from '../../app/draft-types';
import { Field, Segmented, bindFields } from '../../components/fields';
import { Panel } from '../../components/layout';

export function selectionOf({ kind, top, perRange, seed }: Extent): ListSelection | null {
  const [count, size, seedValue] = [top, perRange, seed].map((text) =>
    /^\d{1,9}$/.test(text) ? Number(text) : -1,
  ) as [number, number, number];
  if (kind === 'top') return count > 0 ? { top: count } : null;
  if (kind === 'sample')
    return size > 0 && seedValue >= 0 ? { sample: { perRange: size, seed: seedValue } } : null;
  return {};
}

/** What to change in one that gives no selection. */
export function describeFault(extent: Extent): string {
  const isSeedAtFault = selectionOf({ ...extent, seed: '0' }) !== null;
  return `The ${isSeedAtFault ? 'random seed must be from 0' : 'size must be from 1'} to 999,999,999.`;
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
  const bind = bindFields(extent, (change) => onChange({ ...extent, ...change }));
  return (
    <Panel title="Domains to check">
      <Segmented
        label="How much of the list"
        {...bind('kind')}
        options={[
          ['all', keptTop ? `Its top ${formatCount(keptTop)}` : 'Whole list'],
          ['top', 'Top ranks'],
          ['sample', 'Random sample'],
        ]}
      />
      {keptTop && (
        <p className="muted small">
          That crawl stored only the top of its list. To check more domains, choose the original list.
        </p>
      )}
      {extent.kind === 'top' && (
        <Field label="Number of top-ranked domains" type="number" min={1} {...bind('top')} />
      )}
      {extent.kind === 'sample' && (
        <div className="fields">
          <Field label="Domains per rank range" type="number" min={1} {...bind('perRange')} />
          <Field label="Random seed" type="number" min={0} {...bind('seed')} />
        </div>
      )}
    </Panel>
  );
}
