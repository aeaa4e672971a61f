import { FileSearch, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ListSource } from '../../../shared/api/crawls';
import { Problem } from '../../../shared/errors';
import { formatBytes, formatCount } from '../../../shared/format';
import { MAX_LIST_BYTES, MAX_LIST_ROWS, type ListSelection } from '../../../shared/lists';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { useIsDemo, useLive } from '../../app/app-store';
import { useDraft, useSettled } from '../../app/drafts';
import { go, hrefOf } from '../../app/route';
import { Button } from '../../components/Button';
import { DropZone, Field, Form, Segmented } from '../../components/fields';
import { Page, Panel } from '../../components/layout';
import { Empty, ErrorNotice, Loaded, Loading, Notice } from '../../components/states';
import { DoctorPanel } from './DoctorPanel';
import { ListPreview } from './ListPreview';

type SourceKind = 'latest' | 'id' | 'file' | 'demo';

interface Extent {
  kind: 'all' | 'top' | 'sample';
  top: string;
  perRange: string;
  seed: string;
}

function selectionOf({ kind, top, perRange, seed }: Extent): ListSelection | null {
  const [count, size, seedValue] = [top, perRange, seed].map((text) =>
    /^\d{1,9}$/.test(text) ? Number(text) : -1,
  ) as [number, number, number];
  if (kind === 'top') return count > 0 ? { top: count } : null;
  if (kind === 'sample')
    return size > 0 && seedValue >= 0 ? { sample: { perRange: size, seed: seedValue } } : null;
  return {};
}

export function NewCrawl(): ReactNode {
  const isDemo = useIsDemo();
  const runningId = useLive((live) => live.running?.id);
  const [freshSeed] = useState(() => String(Math.floor(Math.random() * 1e6)));
  const [source, setSource] = useDraft<ListSource | undefined>(
    'list-source',
    isDemo ? { kind: 'demo' } : undefined,
  );
  const [extent, setExtent] = useDraft<Extent>('list-extent', {
    kind: 'all',
    top: '10000',
    perRange: isDemo ? '100' : '1000',
    seed: freshSeed,
  });
  const wanted = JSON.stringify(selectionOf(extent));
  const settled = useSettled(wanted, 400);
  const selection = JSON.parse(settled) as ListSelection | null;
  const preview = useQuery(
    () => api.lists.preview({ source: source as ListSource, selection: selection ?? {} }),
    source && selection ? [source, selection] : null,
    { once: true },
  );
  const ready = wanted === settled && !preview.isLoading ? preview.data : undefined;
  const start = useAction(
    async (previewId: string) => go('crawls', (await api.crawls.start({ previewId })).id),
    'form',
  );

  return (
    <Page
      title="New crawl"
      subtitle="Each site gets robots.txt and at most two card requests, each once."
      back={{ label: 'All crawls', href: hrefOf('crawls') }}
      actions={
        <Button
          look="primary"
          icon={Play}
          disabled={!ready || runningId !== undefined}
          isBusy={start.isBusy}
          onClick={() => ready && start.run(ready.previewId)}
        >
          Start crawl
        </Button>
      }
    >
      {runningId && (
        <Notice tone="info">Crawl {runningId} is running, and a data folder runs one at a time.</Notice>
      )}
      <ErrorNotice error={start.error} />
      <div className="columns top">
        <div className="stack">
          <SourcePanel source={source} onChange={(next) => setSource(next ?? null)} />
          <ExtentPanel extent={extent} onChange={setExtent} />
          <DoctorPanel />
        </div>
        <Panel title="What was read">
          {!source || !selection ? (
            <Empty icon={FileSearch} title={source ? 'Give a whole number' : 'No list yet'}>
              {source
                ? 'The size must be at least 1.'
                : 'Choose a list to see its size, and how long it will take.'}
            </Empty>
          ) : preview.isLoading ? (
            <Loading>
              {source.kind === 'tranco' ? 'Fetching the list from Tranco…' : 'Reading the list…'}
            </Loading>
          ) : (
            <Loaded query={preview}>{(list) => <ListPreview list={list} />}</Loaded>
          )}
        </Panel>
      </div>
    </Page>
  );
}

function SourcePanel({
  source,
  onChange,
}: {
  source: ListSource | undefined;
  onChange: (source: ListSource | undefined) => void;
}): ReactNode {
  const isDemo = useIsDemo();
  const [kind, setKind] = useDraft<SourceKind>('list-kind', isDemo ? 'demo' : 'latest');
  const [listId, setListId] = useDraft('list-id', '');
  const upload = useAction(async (file: File) => {
    if (file.size > MAX_LIST_BYTES)
      throw new Problem('bad-input', `${file.name} is over the limit of ${formatBytes(MAX_LIST_BYTES)}.`);
    onChange({ kind: 'upload', uploadId: await api.lists.upload(file), name: file.name });
  }, 'form');
  const kinds: [SourceKind, string][] = isDemo
    ? [['demo', 'Demo list']]
    : [
        ['latest', 'Latest Tranco'],
        ['id', 'Tranco ID'],
      ];

  return (
    <Panel title="List">
      <Segmented<SourceKind>
        label="Where the list comes from"
        value={kind}
        options={[...kinds, ['file', 'File']]}
        onChange={(next) => {
          setKind(next);
          onChange(next === 'demo' ? { kind: 'demo' } : undefined);
        }}
      />
      {kind === 'demo' && <p className="muted">2,000 simulated sites, spread over the four rank ranges.</p>}
      {kind === 'latest' && (
        <div className="row">
          <p className="muted grow">Today's top million, about 10 MB, from tranco-list.eu.</p>
          <Button onClick={() => onChange({ kind: 'tranco', id: 'latest' })}>Fetch the list</Button>
        </div>
      )}
      {kind === 'id' && (
        <Form onSubmit={() => onChange({ kind: 'tranco', id: listId })}>
          <Field label="List ID" placeholder="L5PZ4" required value={listId} onChange={setListId}>
            <Button type="submit">Fetch the list</Button>
          </Field>
        </Form>
      )}
      {kind === 'file' && (
        <DropZone
          title={
            upload.isBusy
              ? 'Taking the file…'
              : source?.kind === 'upload'
                ? source.name
                : 'Drop a list here, or choose a file'
          }
          onFile={upload.run}
        >
          CSV, text, zip or gzip, of up to {formatCount(MAX_LIST_ROWS)} rows
        </DropZone>
      )}
      <ErrorNotice error={upload.error} />
    </Panel>
  );
}

function ExtentPanel({
  extent,
  onChange,
}: {
  extent: Extent;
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
          ['all', 'Whole list'],
          ['top', 'Top ranks'],
          ['sample', 'Random sample'],
        ]}
      />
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
