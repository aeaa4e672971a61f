import { skipToken, useQuery } from '@tanstack/react-query';
import { BellOff, Download, History, SearchX, Trash2, Upload, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { OptOutRequest } from '../../../shared/api/desk';
import { today } from '../../../shared/basics/days';
import { formatCount, formatTime, plural } from '../../../shared/basics/format';
import {
  describeCover,
  exactEntry,
  splitNames,
  type OptOut,
  type OptOutChange,
  type OptOutEvent,
} from '../../../shared/desk/opt-outs';
import { api, queries } from '../../api/client';
import { clearSavedDraft, useDraft } from '../../app/drafts';
import { ActionButton, Button, saveFile, useAction } from '../../components/actions';
import { Badge, type Column } from '../../components/data';
import { closeDialog, Confirm, Modal, openDialog } from '../../components/dialogs';
import { ActionForm, Checkbox, DropZone, Field, Form, SearchBox } from '../../components/fields';
import { Panel } from '../../components/layout';
import { LoadedGrid } from '../../components/LoadedGrid';
import { Empty, ErrorNotice, type Tone } from '../../components/states';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';
import { useSettled } from '../../components/use-settled';
import { addOptOuts, deleteOptOut } from './opt-out-actions';

const COLUMNS: Column<OptOut>[] = [
  {
    heading: 'Name',
    width: 'minmax(0, 1.2fr)',
    cell: ({ name, scope }) => (
      <>
        {name} {scope === 'hosts' && <Badge>name and www only</Badge>}
      </>
    ),
  },
  { heading: 'Reason', muted: true, cell: ({ reason }) => reason },
  { heading: 'Date', width: '96px', numeric: true, muted: true, cell: ({ requestedOn }) => requestedOn },
];

export function OptOutList(): ReactNode {
  const [search, setSearch] = useDraft('opt-out-search', '');
  const settled = useSettled(search.trim());
  const optOuts = useQuery(queries.optOuts.search.queryOptions({ input: settled }));
  const [selectedName, setSelectedName] = useState<string>();
  const rows = optOuts.data ?? [];
  const selected = rows.find(({ name }) => name === selectedName);

  return (
    <div className="split">
      <Panel flush>
        <div className="toolbar row">
          <SearchBox label="Search the opt-outs" value={search} onChange={setSearch} />
          <span className="muted number" role="status">
            {optOuts.data && plural(rows.length, 'entry', 'entries')}
          </span>
          <Button icon={Upload} aria-label="Import opt-outs" onClick={() => openDialog(<ImportOptOuts />)} />
          <Button
            icon={Download}
            aria-label="Export opt-outs"
            onClick={() => openDialog(<ExportOptOuts />)}
          />
        </div>
        <LoadedGrid
          query={optOuts}
          label="Opt-outs"
          columns={COLUMNS}
          selected={(row) => row === selected}
          onSelect={({ name }) => setSelectedName(name)}
        >
          {settled ? (
            <Empty icon={SearchX} title="Nothing matches" />
          ) : (
            <Empty icon={BellOff} title="Nobody has opted out">
              A name on this list gets no request at all. A running crawl obeys it within a second.
            </Empty>
          )}
        </LoadedGrid>
      </Panel>
      {selected ? (
        <EditOptOut key={selected.name} optOut={selected} onClose={() => setSelectedName(undefined)} />
      ) : (
        <AddOptOuts />
      )}
    </div>
  );
}

function ExportOptOuts(): ReactNode {
  const exportAs = useAction(async (format: 'csv' | 'text') => {
    saveFile(format === 'csv' ? 'opt-outs.csv' : 'opt-outs.txt', await api.optOuts.export(format));
    closeDialog();
  });
  return (
    <Modal title="Export the opt-out list" onClose={closeDialog}>
      <p className="muted">
        A colleague can merge either file into their own list. CSV keeps the reasons and the dates; text has
        only the names.
      </p>
      <div className="row push">
        <Button onClick={() => exportAs.run('text')}>Text</Button>
        <Button look="primary" onClick={() => exportAs.run('csv')}>
          CSV
        </Button>
      </div>
    </Modal>
  );
}

function EditOptOut({ optOut, onClose }: { optOut: OptOut; onClose: () => void }): ReactNode {
  const { bind, save } = useSavedForm({
    draft: `opt-out ${optOut.name}`,
    saved: optOut,
    write: ({ values }) => api.optOuts.put([values]),
    onSaved: () => toast(`Saved ${optOut.name}.`, { undo: () => api.optOuts.put([optOut]) }),
  });
  const removeButton = (
    <ActionButton icon={Trash2} run={() => deleteOptOut(exactEntry(optOut.name))}>
      Delete the opt-out
    </ActionButton>
  );
  return (
    <Panel
      title={optOut.name}
      actions={<Button small look="quiet" icon={X} aria-label="Close the entry" onClick={onClose} />}
    >
      <p className="muted wrap">It covers {describeCover(optOut)}.</p>
      <ActionForm action={save} verb="Save" beside={removeButton}>
        <Field label="Reason" {...bind('reason')} />
        <Field label="Date of the request" type="date" required {...bind('requestedOn')} />
      </ActionForm>
    </Panel>
  );
}

const HISTORY_COLUMNS: Column<OptOutEvent>[] = [
  { heading: 'When', width: '140px', muted: true, cell: ({ at }) => formatTime(at) },
  {
    heading: 'Change',
    width: '70px',
    cell: ({ action }) =>
      action === 'added' ? <Badge tone="ok">Added</Badge> : <Badge tone="warning">Deleted</Badge>,
  },
  { heading: 'Name', cell: ({ name }) => name },
  { heading: 'Reason', muted: true, cell: ({ reason }) => reason },
  { heading: 'By', width: '110px', cell: ({ actor }) => actor },
];

export function OptOutHistory(): ReactNode {
  const history = useQuery(queries.optOuts.history.queryOptions());
  return (
    <Panel flush className="grow">
      <LoadedGrid query={history} label="Opt-out history" columns={HISTORY_COLUMNS}>
        <Empty icon={History} title="No changes yet">
          Every addition and deletion is recorded here.
        </Empty>
      </LoadedGrid>
    </Panel>
  );
}

function AddOptOuts(): ReactNode {
  const [text, setText] = useDraft('opt-out-names', '');
  const [reason, setReason] = useDraft('opt-out-reason', '');
  const [requestedOn, setRequestedOn] = useDraft('opt-out-date', today());
  const [wholeSuffix, setWholeSuffix] = useDraft('opt-out-suffix', false);
  const requestsIn = (names: string): OptOutRequest[] =>
    splitNames(names).map((entry) => ({ entry: entry.slice(0, 500), reason, requestedOn, wholeSuffix }));
  const settled = useSettled(text);
  const preview = useQuery(
    queries.optOuts.preview.queryOptions({
      input: text.trim() ? requestsIn(settled) : skipToken,
      // The reason changes no verdict, and typing it must not clear them.
      queryKey: ['opt-out preview', text.trim() && settled, requestedOn, wholeSuffix],
    }),
  );
  const count = countValid(preview.data);
  const hasSuffix = preview.data?.some(
    (change) => change.kind !== 'invalid' && change.optOut.scope === 'hosts',
  );

  const add = useAction(async () => {
    const changes = await addOptOuts(requestsIn(text));
    // What could not be added stays, to be fixed.
    const invalid = changes.flatMap((change) => (change.kind === 'invalid' ? change.entry : []));
    clearSavedDraft('opt-out-names', text, invalid.join('\n'));
    if (invalid.length > 0) return;
    // The next site has a reason and a date of its own.
    clearSavedDraft('opt-out-reason', reason);
    clearSavedDraft('opt-out-date', requestedOn);
    setWholeSuffix(false);
  }, 'form');

  return (
    <Panel title="Add to the list">
      <Form className="stack grow" onSubmit={() => count > 0 && add.run()}>
        <Field
          label="Names"
          rows={4}
          mono
          placeholder={'example.org\nhttps://shop.example.net/contact\n192.0.2.0/24'}
          hint="Paste any number of domains, URLs, email addresses, or IP addresses and ranges."
          value={text}
          onChange={setText}
        />
        <div className="fields">
          <Field label="Reason" placeholder="Requested by email" value={reason} onChange={setReason} />
          <Field
            label="Date of the request"
            type="date"
            required
            value={requestedOn}
            onChange={setRequestedOn}
          />
        </div>
        {(hasSuffix || wholeSuffix) && (
          <Checkbox checked={wholeSuffix} onChange={setWholeSuffix}>
            Also opt out every site under a shared ending, such as gov.uk
          </Checkbox>
        )}
        {preview.data && <ChangeList changes={preview.data} />}
        <ErrorNotice error={add.error ?? preview.error} />
        <Button type="submit" look="primary" disabled={count === 0} isBusy={add.isBusy}>
          {count > 0 ? `Opt out ${plural(count, 'name')}` : 'Opt out'}
        </Button>
      </Form>
    </Panel>
  );
}

function ImportOptOuts(): ReactNode {
  const choose = useAction(async (file: File) => {
    const requests = await api.optOuts.readFile(file);
    return { name: file.name, requests, changes: await api.optOuts.preview(requests) };
  }, 'form');
  const read = choose.result;
  const count = countValid(read?.changes);
  return (
    <Confirm
      title="Import opt-outs"
      look="primary"
      verb={count > 0 ? `Add ${plural(count, 'name')}` : 'Add'}
      disabled={count === 0}
      onConfirm={() => addOptOuts(read?.requests ?? [])}
    >
      <DropZone title={read?.name ?? 'Drop a text or CSV file here, or choose one'} onFile={choose.run}>
        It is merged into the list. Nothing is deleted.
      </DropZone>
      <ErrorNotice error={choose.error} />
      {read && <ChangeList changes={read.changes} />}
    </Confirm>
  );
}

const MOST_SHOWN = 50;
/** Invalid entries come first, so that they are seen however long the list is. */
const KINDS: Record<OptOutChange['kind'], [string, Tone]> = {
  invalid: ['Invalid', 'problem'],
  widen: ['Widened', 'warning'],
  add: ['New', 'ok'],
  present: ['Renewed', 'neutral'],
};

/** A name that is listed already counts too: adding it again makes it outlive a colleague's earlier deletion. */
function countValid(changes: readonly OptOutChange[] = []): number {
  return changes.filter(({ kind }) => kind !== 'invalid').length;
}

function describe(change: OptOutChange): string {
  if (change.kind === 'invalid') return change.problem;
  if (change.kind === 'present')
    return `${change.optOut.name} has been on the list since ${change.optOut.requestedOn}, and its request is renewed`;
  const already = change.kind === 'add' && change.coveredBy ? ` (${change.coveredBy} covers it already)` : '';
  return `Covers ${describeCover(change.optOut)}${already}`;
}

function linesOf(changes: readonly OptOutChange[]): string[] {
  const lines = changes.slice(0, MOST_SHOWN).map(describe);
  return changes.length > MOST_SHOWN
    ? [...lines, `and ${formatCount(changes.length - MOST_SHOWN)} more`]
    : lines;
}

/** What adding some entries would do. */
function ChangeList({ changes }: { changes: readonly OptOutChange[] }): ReactNode {
  return (
    <ul className="changes aligned scroll" aria-label="What will change" tabIndex={0}>
      {Object.entries(KINDS).flatMap(([kind, [label, tone]]) =>
        linesOf(changes.filter((change) => change.kind === kind)).map((text, index) => (
          <li key={`${label} ${index}`}>
            <Badge tone={tone}>{label}</Badge>
            <span className="wrap">{text}</span>
          </li>
        )),
      )}
    </ul>
  );
}
