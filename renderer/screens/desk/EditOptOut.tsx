import { Trash2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeCover, type OptOut } from '../../../shared/desk/opt-outs';
import { api } from '../../api/connection';
import { refreshQueries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { useEdits } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { toast } from '../../components/toasts';
import { deleteOptOut } from './opt-out-actions';

export function EditOptOut({ optOut, onClose }: { optOut: OptOut; onClose: () => void }): ReactNode {
  const [edits, edit] = useEdits<OptOut>(`opt-out ${optOut.name}`);
  const edited = { ...optOut, ...edits };
  const undo = (): Promise<unknown> => api.optOuts.put([optOut]);
  const save = useAction(
    () =>
      api.optOuts
        .put([edited])
        .then(refreshQueries)
        .then(() => edit(null))
        .then(() => toast(`Saved ${optOut.name}.`, { undo })),
    'form',
  );
  const remove = useAction(() => deleteOptOut(`www.${optOut.name}`));
  return (
    <Panel
      title={optOut.name}
      actions={<Button small look="quiet" icon={X} aria-label="Close the entry" onClick={onClose} />}
    >
      <p className="muted wrap">It covers {describeCover(optOut)}.</p>
      <Form onSubmit={save.run}>
        <Field label="Reason" value={edited.reason} onChange={(reason) => edit({ reason })} />
        <Field
          label="Date of the request"
          type="date"
          required
          value={edited.requestedOn}
          onChange={(requestedOn) => edit({ requestedOn })}
        />
        <ErrorNotice error={save.error} />
        <div className="row">
          <Button type="submit" look="primary" isBusy={save.isBusy}>
            Save
          </Button>
          <Button icon={Trash2} isBusy={remove.isBusy} onClick={() => remove.run()}>
            Delete the opt-out
          </Button>
        </div>
      </Form>
    </Panel>
  );
}
