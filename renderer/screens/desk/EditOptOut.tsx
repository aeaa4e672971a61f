import { Trash2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { exactEntry, describeCover, type OptOut } from '../../../shared/desk/opt-outs';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { ActionForm, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';
import { deleteOptOut } from './opt-out-actions';

export function EditOptOut({ optOut, onClose }: { optOut: OptOut; onClose: () => void }): ReactNode {
  const { bind, save } = useSavedForm({
    draft: `opt-out ${optOut.name}`,
    saved: optOut,
    write: (edits) => api.optOuts.put([{ ...optOut, ...edits }]),
    onSaved: () => toast(`Saved ${optOut.name}.`, { undo: () => api.optOuts.put([optOut]) }),
  });
  const remove = useAction(() => deleteOptOut(exactEntry(optOut.name)));
  const removeButton = (
    <Button icon={Trash2} isBusy={remove.isBusy} onClick={() => remove.run()}>
      Delete the opt-out
    </Button>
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
