import type { ReactNode } from 'react';
import type { ListSource } from '../../../shared/api/crawls';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { Problem } from '../../../shared/basics/errors';
import { formatBytes, formatCount } from '../../../shared/basics/format';
import { MAX_LIST_BYTES, MAX_LIST_ROWS } from '../../../shared/crawls/lists';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useIsDemo } from '../../app/app-store';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { DropZone, Field, Form, Segmented } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { useFileDrop } from '../../components/use-file-drop';
import { CrawlPicker } from './CrawlPicker';

type SourceKind = 'latest' | 'id' | 'file' | 'crawl' | 'demo';

/** Opens the new-crawl form on the whole of an earlier crawl's list. */
export function crawlAgain(id: number): void {
  setDraft('list-kind', 'crawl' satisfies SourceKind);
  setDraft('list-source', { kind: 'crawl', id } satisfies ListSource);
  setDraft('list-extent', null);
  go('crawls', 'new');
}

export function SourcePanel({
  crawls,
  source,
  onChange,
}: {
  crawls: readonly CrawlSummary[];
  source: ListSource | undefined;
  onChange: (source: ListSource | undefined) => void;
}): ReactNode {
  const isDemo = useIsDemo();
  const [kind, setKind] = useDraft<SourceKind>('list-kind', isDemo ? 'demo' : 'latest');
  const [listId, setListId] = useDraft('list-id', '');
  const upload = useAction(async (file: File) => {
    choose('file');
    if (file.size > MAX_LIST_BYTES)
      throw new Problem('bad-input', `${file.name} is over the limit of ${formatBytes(MAX_LIST_BYTES)}.`);
    onChange({ kind: 'upload', uploadId: await api.lists.upload(file), name: file.name });
  }, 'form');
  useFileDrop(upload.run);
  const kinds: [SourceKind, string][] = isDemo
    ? [['demo', 'Demo list']]
    : [
        ['latest', 'Latest Tranco'],
        ['id', 'Tranco ID'],
      ];

  kinds.push(['file', 'File']);
  if (crawls.length > 0) kinds.push(['crawl', 'Earlier crawl']);

  function choose(next: SourceKind): void {
    setKind(next);
    if (next === 'crawl' && crawls[0]) onChange({ kind: next, id: crawls[0].id });
    else onChange(next === 'demo' ? { kind: next } : undefined);
  }

  return (
    <Panel title="List">
      <Segmented<SourceKind>
        label="Where the list comes from"
        value={kind}
        options={kinds}
        onChange={choose}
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
          <Field
            label="List ID"
            placeholder="L5PZ4"
            required
            value={listId}
            onChange={(id) => {
              setListId(id);
              onChange(undefined);
            }}
          >
            <Button type="submit">Fetch the list</Button>
          </Field>
        </Form>
      )}
      {source?.kind === 'crawl' && (
        <CrawlPicker
          label="The crawl whose list to take"
          crawls={crawls}
          value={source.id}
          onChange={(id) => onChange({ kind: 'crawl', id })}
        />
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
      {kind === 'file' && <ErrorNotice error={upload.error} />}
    </Panel>
  );
}
