import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { today } from '../../../shared/basics/days';
import { formatTime, plural } from '../../../shared/basics/format';
import type { Receipt } from '../../../shared/desk/desk';
import {
  importFacts,
  ONLY_MACHINE,
  RETIRING,
  type Colleague,
  type TeamView,
} from '../../../shared/desk/team';
import { api, ONCE, queries } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { Button, saveFile, useAction } from '../../components/actions';
import { Badge, Facts, Table } from '../../components/data';
import { Confirm, openDialog } from '../../components/dialogs';
import { Checkbox, DropZone, Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice, Loaded, Loading, Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { Receipts, RemovalProgress } from './site-actions';

export function TeamSection(): ReactNode {
  const team = useQuery(queries.desk.team.queryOptions());
  return (
    <Loaded query={team}>
      {(view) => (
        <div className="stack narrow">
          <Export team={view} />
          <Panel title="Import a colleague's team sync file">
            <DropZone
              title="Drop a team sync file here, or choose one"
              onFile={(file) => openDialog(<SyncImportDialog file={file} />)}
            >
              You see what it will do before anything changes.
            </DropZone>
          </Panel>
          {view.colleagues.length > 0 ? (
            <Colleagues colleagues={view.colleagues} />
          ) : (
            <OnlyMachine isOnly={view.isOnly} />
          )}
        </div>
      )}
    </Loaded>
  );
}

function Export({ team }: { team: TeamView }): ReactNode {
  const [name, setName] = useDraft('machine-name', team.name);
  const save = useAction(
    async () => saveFile(`desk-${name.replace(/\W+/g, '-')}-${today()}.json`, await api.desk.export(name)),
    'form',
  );
  return (
    <Panel title="Export a team sync file">
      <p className="muted">
        A team sync file shares your opt-outs, removals, public keys and the times of your crawls with the
        other machines of your team. Send it by email or put it on a shared drive. It contains no private
        keys, cards or emails.
      </p>
      <Form onSubmit={save.run}>
        <Field
          label="This machine's name"
          required
          hint={team.exportedAt ? `Last exported ${formatTime(team.exportedAt)}.` : 'Your colleagues see it.'}
          value={name}
          onChange={setName}
        >
          <Button type="submit" look="primary" icon={Download} isBusy={save.isBusy}>
            Export the team sync file
          </Button>
        </Field>
        <ErrorNotice error={save.error} />
      </Form>
    </Panel>
  );
}

function OnlyMachine({ isOnly }: { isOnly: boolean }): ReactNode {
  const declare = useAction((value: boolean) => api.desk.declareOnlyMachine(value));
  return (
    <Panel title="No other machine?">
      <Checkbox checked={isOnly} onChange={declare.run}>
        This is our only machine
      </Checkbox>
      <p className="muted">{ONLY_MACHINE}</p>
    </Panel>
  );
}

function removalsOf({ isRetired, unconfirmedRemovals }: Colleague): ReactNode {
  if (isRetired) return <Badge>Retired</Badge>;
  if (unconfirmedRemovals === 0) return <Badge tone="ok">All confirmed</Badge>;
  return <Badge tone="warning">{plural(unconfirmedRemovals, 'removal')} not yet confirmed by it</Badge>;
}

function confirmRetiring({ uid, name }: Colleague): void {
  openDialog(
    <Confirm title={`Retire ${name}?`} verb="Retire the machine" onConfirm={() => api.desk.retire(uid)}>
      <p>{RETIRING}</p>
    </Confirm>,
  );
}

function Colleagues({ colleagues }: { colleagues: readonly Colleague[] }): ReactNode {
  return (
    <Panel flush title="Other machines">
      <Table
        label="Other machines"
        rows={colleagues}
        columns={[
          { heading: 'Machine', cell: ({ name }) => <span className="wrap">{name}</span> },
          { heading: 'Last sync file', muted: true, cell: ({ exportedAt }) => formatTime(exportedAt) },
          { heading: 'Keys', numeric: true, cell: ({ keys }) => keys },
          { heading: 'Removals', cell: removalsOf },
          {
            heading: '',
            numeric: true,
            cell: (colleague) =>
              !colleague.isRetired && (
                <Button small onClick={() => confirmRetiring(colleague)}>
                  Retire…
                </Button>
              ),
          },
        ]}
      />
    </Panel>
  );
}

/** A preview, a confirmation, and then the receipts. */
function SyncImportDialog({ file }: { file: File }): ReactNode {
  const { data: preview, error } = useQuery(
    queries.desk.import.queryOptions({
      input: { file, isPreview: true },
      queryKey: ['team sync file', file.name, file.lastModified],
      ...ONCE,
    }),
  );
  const [isSenderChecked, setSenderChecked] = useState(false);

  async function merge(): Promise<Receipt[]> {
    const result = await api.desk.import({ file, isPreview: false, isConfirmed: isSenderChecked });
    if (result.problems.length > 0) toast(result.problems.join(' '), { tone: 'problem' });
    else
      toast(
        `Imported.${result.removals.count > 0 ? ' Send a team sync file back, to confirm the removals.' : ''}`,
      );
    return result.receipts;
  }
  const erases = Boolean(preview?.removals.held.length);
  return (
    <Confirm
      title={preview ? `Import the team sync file from ${preview.from}?` : 'Import a team sync file'}
      look={erases ? 'danger' : 'primary'}
      verb={erases ? 'Import and remove site data' : 'Import'}
      disabled={!preview || (preview.doubt !== null && !isSenderChecked)}
      onConfirm={merge}
      showResult={(receipts) => receipts.length > 0 && <Receipts receipts={receipts} />}
    >
      {preview ? (
        <Facts facts={[['Created', formatTime(preview.exportedAt)], ...importFacts(preview)]} />
      ) : error ? (
        <ErrorNotice error={error} />
      ) : (
        <Loading />
      )}
      {preview?.doubt && (
        <>
          <Notice tone="warning">{preview.doubt}</Notice>
          <Checkbox checked={isSenderChecked} onChange={setSenderChecked}>
            I have checked that a colleague sent this file
          </Checkbox>
        </>
      )}
      <RemovalProgress />
    </Confirm>
  );
}
