import { useQuery } from '@tanstack/react-query';
import { BellOff, Download, History, SearchX, Trash2, Upload, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatTime, plural } from '../../../shared/basics/format';
import { describeCover, exactEntry, type OptOut, type OptOutEvent } from '../../../shared/desk/opt-outs';
import { api, queries, useAction } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { ActionButton, Button, saveFile } from '../../components/Button';
import { Badge } from '../../components/data';
import { Modal } from '../../components/dialogs';
import { ActionForm, Field, SearchBox } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { Grid, type Column } from '../../components/tables';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';
import { useSettled } from '../../components/use-settled';
import { AddOptOuts, ImportOptOuts } from './AddOptOuts';
import { deleteOptOut } from './opt-out-actions';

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
          <OptOutTransfer />
        </div>
        <Loaded query={optOuts}>
          {() =>
            rows.length > 0 ? (
              <Grid
                label="Opt-outs"
                rows={rows}
                columns={COLUMNS}
                selected={(row) => row === selected}
                onSelect={({ name }) => setSelectedName(name)}
              />
            ) : settled ? (
              <Empty icon={SearchX} title="Nothing matches" />
            ) : (
              <Empty icon={BellOff} title="Nobody has opted out">
                A name on this list gets no request at all. A running crawl obeys it within a second.
              </Empty>
            )
          }
        </Loaded>
      </Panel>
      {selected ? (
        <EditOptOut key={selected.name} optOut={selected} onClose={() => setSelectedName(undefined)} />
      ) : (
        <AddOptOuts />
      )}
    </div>
  );
}

function OptOutTransfer(): ReactNode {
  const [open, setOpen] = useState<'import' | 'export'>();
  const close = (): void => setOpen(undefined);
  const exportAs = useAction(async (format: 'csv' | 'text') => {
    saveFile(format === 'csv' ? 'opt-outs.csv' : 'opt-outs.txt', await api.optOuts.export(format));
    close();
  });
  return (
    <>
      <Button icon={Upload} aria-label="Import opt-outs" onClick={() => setOpen('import')} />
      <Button icon={Download} aria-label="Export opt-outs" onClick={() => setOpen('export')} />
      {open === 'import' && <ImportOptOuts onClose={close} />}
      {open === 'export' && (
        <Modal title="Export the opt-out list" onClose={close}>
          <p className="muted">
            A colleague can merge either file into their own list. CSV keeps the reasons and the dates; text
            has only the names.
          </p>
          <div className="row push">
            <Button onClick={() => exportAs.run('text')}>Text</Button>
            <Button look="primary" onClick={() => exportAs.run('csv')}>
              CSV
            </Button>
          </div>
        </Modal>
      )}
    </>
  );
}

function EditOptOut({ optOut, onClose }: { optOut: OptOut; onClose: () => void }): ReactNode {
  const { bind, save } = useSavedForm({
    draft: `opt-out ${optOut.name}`,
    saved: optOut,
    write: (edits) => api.optOuts.put([{ ...optOut, ...edits }]),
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
      <Loaded query={history}>
        {(events) =>
          events.length > 0 ? (
            <Grid label="Opt-out history" rows={events} columns={HISTORY_COLUMNS} />
          ) : (
            <Empty icon={History} title="No changes yet">
              Every addition and deletion is recorded here.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
