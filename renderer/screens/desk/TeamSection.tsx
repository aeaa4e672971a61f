import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { today } from '../../../shared/basics/days';
import { formatTime, plural } from '../../../shared/basics/format';
import { ONLY_MACHINE, RETIRING, type Colleague, type TeamView } from '../../../shared/desk/team';
import { api } from '../../api/connection';
import { queries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Badge } from '../../components/data';
import { Checkbox, DropZone, Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { ErrorNotice, Loaded } from '../../components/states';
import { SyncImportDialog } from './SyncImportDialog';

export function TeamSection(): ReactNode {
  const team = useQuery(queries.desk.team.queryOptions());
  const [file, setFile] = useState<File>();
  return (
    <Loaded query={team}>
      {(view) => (
        <div className="stack narrow">
          <Export team={view} />
          <Panel title="Import a colleague's team sync file">
            <DropZone title="Drop a team sync file here, or choose one" onFile={setFile}>
              You see what it will do before anything changes.
            </DropZone>
          </Panel>
          {view.colleagues.length > 0 ? (
            <Colleagues colleagues={view.colleagues} />
          ) : (
            <OnlyMachine isOnly={view.isOnly} />
          )}
          {file && <SyncImportDialog file={file} onClose={() => setFile(undefined)} />}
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

function Colleagues({ colleagues }: { colleagues: readonly Colleague[] }): ReactNode {
  const [retiring, setRetiring] = useState<Colleague>();
  return (
    <Panel flush title="Other machines">
      <table className="table">
        <thead>
          <tr>
            <th>Machine</th>
            <th>Last sync file</th>
            <th className="number">Keys</th>
            <th>Removals</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {colleagues.map(({ uid, name, exportedAt, keys, unconfirmedRemovals, isRetired }, index) => (
            <tr key={uid}>
              <th className="wrap">{name}</th>
              <td className="muted">{formatTime(exportedAt)}</td>
              <td className="number">{keys}</td>
              <td>
                {isRetired ? (
                  <Badge>Retired</Badge>
                ) : unconfirmedRemovals > 0 ? (
                  <Badge tone="warning">
                    {plural(unconfirmedRemovals, 'removal')} not yet confirmed by it
                  </Badge>
                ) : (
                  <Badge tone="ok">All confirmed</Badge>
                )}{' '}
              </td>
              <td className="number">
                {!isRetired && (
                  <Button small onClick={() => setRetiring(colleagues[index])}>
                    Retire…
                  </Button>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {retiring && (
        <Confirm
          title={`Retire ${retiring.name}?`}
          verb="Retire the machine"
          onConfirm={() => api.desk.retire(retiring.uid)}
          onClose={() => setRetiring(undefined)}
        >
          <p>{RETIRING}</p>
        </Confirm>
      )}
    </Panel>
  );
}
