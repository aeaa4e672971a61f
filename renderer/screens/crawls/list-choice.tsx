import type { ReactNode } from 'react';
import type { ListSource } from '../../../shared/api/crawls';
import { today } from '../../../shared/basics/days';
import { badInput } from '../../../shared/basics/errors';
import { formatBytes, formatCount } from '../../../shared/basics/format';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { MAX_LIST_BYTES, MAX_LIST_ROWS, type ListChoice } from '../../../shared/crawls/lists';
import { api } from '../../api/client';
import { useIsDemo } from '../../app/app-store';
import type { Extent, SourceKind } from '../../app/drafts';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button, useAction } from '../../components/actions';
import { bindFields, DropZone, Field, Form, Segmented, useFileDrop } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { CrawlPicker } from './CrawlPicker';

type ChooseSource = (source: ListSource | undefined) => void;

/** Opens the new-crawl form on the whole of an earlier crawl's list. */
export function crawlAgain(id: number): void {
  setDraft('list-kind', 'crawl');
  setDraft('list-source', { kind: 'crawl', id });
  setDraft('list-extent', null);
  go('crawls', 'new');
}

interface SourcePanelProps {
  crawls: readonly CrawlSummary[];
  source: ListSource | undefined;
  onChange: ChooseSource;
}

export function SourcePanel({ crawls, source, onChange }: SourcePanelProps): ReactNode {
  const isDemo = useIsDemo();
  const [chosenKind, setKind] = useDraft('list-kind', isDemo ? 'demo' : 'latest');
  const upload = useAction(async (file: File) => {
    choose('file');
    if (file.size > MAX_LIST_BYTES)
      throw badInput(`${file.name} is over the limit of ${formatBytes(MAX_LIST_BYTES)}.`);
    onChange({ kind: 'upload', uploadId: await api.lists.upload(file), name: file.name });
  }, 'form');
  useFileDrop(upload.run);
  const kinds: Partial<Record<SourceKind, string>> = isDemo
    ? { demo: 'Demo list', file: 'File' }
    : { latest: 'Latest Tranco', day: 'By date', id: 'By ID', file: 'File' };
  if (crawls.length > 0) kinds.crawl = 'Earlier crawl';
  const kind = chosenKind in kinds ? chosenKind : 'file';

  function choose(next: SourceKind): void {
    setKind(next);
    if (next === 'crawl' && crawls[0]) onChange({ kind: next, id: crawls[0].id });
    else onChange(next === 'demo' ? { kind: next } : undefined);
  }

  return (
    <Panel title="List">
      <Segmented label="Where the list comes from" value={kind} options={kinds} onChange={choose} />
      {kind === 'demo' && (
        <p className="muted">
          2,000 simulated sites, in four ranges of popularity. Rank 1 is the most popular.
        </p>
      )}
      {kind === 'latest' && (
        <div className="row">
          <p className="muted grow">
            Tranco ranks the million most popular domains each day. The list is about 10 MB.
          </p>
          <Button onClick={() => onChange({ kind: 'tranco', id: 'latest' })}>Download the list</Button>
        </div>
      )}
      {(kind === 'day' || kind === 'id') && <TrancoField key={kind} by={kind} onChange={onChange} />}
      {kind === 'crawl' && (
        <CrawlPicker
          label="The crawl whose list to use"
          crawls={crawls}
          value={source?.kind === 'crawl' ? source.id : undefined}
          onChange={(id) => onChange({ kind: 'crawl', id })}
        />
      )}
      {kind === 'file' && (
        <DropZone
          title={
            upload.isBusy
              ? 'Opening the file…'
              : source?.kind === 'upload'
                ? source.name
                : 'Drop a list here, or choose a file'
          }
          onFile={upload.run}
        >
          CSV, text, .xlsx or JSON, also zipped, with up to {formatCount(MAX_LIST_ROWS)} rows
        </DropZone>
      )}
      {kind === 'file' && <ErrorNotice error={upload.error} />}
    </Panel>
  );
}

function TrancoField({ by, onChange }: { by: 'day' | 'id'; onChange: ChooseSource }): ReactNode {
  const [value, setValue] = useDraft(`list-${by}`, '');
  const field =
    by === 'day'
      ? { label: 'Date of the Tranco list', type: 'date', max: today() }
      : { label: 'ID of the Tranco list', placeholder: 'L5PZ4' };
  function type(typed: string): void {
    setValue(typed);
    onChange(undefined);
  }
  return (
    <Form onSubmit={() => onChange({ kind: 'tranco', id: value })}>
      <Field required {...field} value={value} onChange={type}>
        <Button type="submit">Download the list</Button>
      </Field>
    </Form>
  );
}

export function selectionOf({ kind, top, perRange, seed }: Extent): ListChoice | null {
  const isFrom = (least: number, text: string): boolean => /^\d{1,9}$/.test(text) && Number(text) >= least;
  if (kind === 'all') return {};
  if (kind === 'top') return isFrom(1, top) ? { top: Number(top) } : null;
  return isFrom(1, perRange) && isFrom(0, seed) ? { sample: Number(perRange), seed: Number(seed) } : null;
}

/** What to change in one that gives no selection. */
export function describeFault(extent: Extent): string {
  const isSeedAtFault = selectionOf({ ...extent, seed: '0' }) !== null;
  return `The ${isSeedAtFault ? 'random seed must be from 0' : 'size must be from 1'} to 999,999,999.`;
}

interface ExtentPanelProps {
  extent: Extent;
  /** Set if the source is an earlier crawl that kept only the top of its list. */
  keptTop?: number | null;
  onChange: (extent: Extent) => void;
}

export function ExtentPanel({ extent, keptTop, onChange }: ExtentPanelProps): ReactNode {
  const bind = bindFields(extent, (change) => onChange({ ...extent, ...change }));
  return (
    <Panel title="Domains to check">
      <Segmented
        label="How much of the list"
        {...bind('kind')}
        options={{
          all: keptTop ? `Its top ${formatCount(keptTop)}` : 'Whole list',
          top: 'Top ranks',
          sample: 'Random sample',
        }}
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
