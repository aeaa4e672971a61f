import type { ReactNode } from 'react';
import type { ListSource } from '../../../shared/api/crawls';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { today } from '../../../shared/basics/days';
import { Problem } from '../../../shared/basics/errors';
import { formatBytes, formatCount } from '../../../shared/basics/format';
import { MAX_LIST_BYTES, MAX_LIST_ROWS } from '../../../shared/crawls/lists';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import type { SourceKind } from '../../app/draft-types';
import { useIsDemo } from '../../app/app-store';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { DropZone, Field, Form, Segmented } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { useFileDrop } from '../../components/use-file-drop';
import { CrawlPicker } from './CrawlPicker';

/** Opens the new-crawl form on the whole of an earlier crawl's list. */
export function crawlAgain(id: number): void {
  setDraft('list-kind', 'crawl');
  setDraft('list-source', { kind: 'crawl', id });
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
  const [chosenKind, setKind] = useDraft('list-kind', isDemo ? 'demo' : 'latest');
  const [listId, setListId] = useDraft('list-id', '');
  const [day, setDay] = useDraft('list-day', '');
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
        ['day', 'By date'],
        ['id', 'By ID'],
      ];

  kinds.push(['file', 'File']);
  if (crawls.length > 0) kinds.push(['crawl', 'Earlier crawl']);

  const kind = kinds.find(([each]) => each === chosenKind)?.[0] ?? 'file';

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
      {kind === 'day' && (
        <TrancoField
          label="Date of the Tranco list"
          type="date"
          max={today()}
          value={day}
          onType={setDay}
          onChange={onChange}
        />
      )}
      {kind === 'id' && (
        <TrancoField
          label="ID of the Tranco list"
          placeholder="L5PZ4"
          value={listId}
          onType={setListId}
          onChange={onChange}
        />
      )}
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

function TrancoField({
  onType,
  onChange,
  ...field
}: {
  label: string;
  value: string;
  type?: string;
  max?: string;
  placeholder?: string;
  onType: (value: string) => void;
  onChange: (source: ListSource | undefined) => void;
}): ReactNode {
  function type(value: string): void {
    onType(value);
    onChange(undefined);
  }
  return (
    <Form onSubmit={() => onChange({ kind: 'tranco', id: field.value })}>
      <Field required {...field} onChange={type}>
        <Button type="submit">Download the list</Button>
      </Field>
    </Form>
  );
}
