import { Download, Upload } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import type { OptOutChange, OptOutRequest } from '../../../shared/desk/opt-outs';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Confirm, Modal } from '../../components/dialogs';
import { DropZone } from '../../components/fields';
import { saveFile } from '../../components/save-file';
import { ErrorNotice } from '../../components/states';
import { ChangeList, countValid } from './ChangeList';
import { addOptOuts } from './opt-out-actions';

export function OptOutTransfer(): ReactNode {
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
      {open === 'import' && <Import onClose={close} />}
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

function Import({ onClose }: { onClose: () => void }): ReactNode {
  const [read, setRead] = useState<{ name: string; requests: OptOutRequest[]; changes: OptOutChange[] }>();
  const choose = useAction(async (file: File) => {
    setRead(undefined);
    const requests = await api.optOuts.readFile(file);
    setRead({ name: file.name, requests, changes: await api.optOuts.preview(requests) });
  }, 'form');
  const count = countValid(read?.changes);
  return (
    <Confirm
      title="Import opt-outs"
      look="primary"
      verb={count > 0 ? `Add ${plural(count, 'name')}` : 'Add'}
      disabled={count === 0}
      onConfirm={() => addOptOuts(read?.requests ?? [])}
      onClose={onClose}
    >
      <DropZone title={read?.name ?? 'Drop a text or CSV file here, or choose one'} onFile={choose.run}>
        It is merged into the list. Nothing is deleted.
      </DropZone>
      <ErrorNotice error={choose.error} />
      {read && <ChangeList changes={read.changes} />}
    </Confirm>
  );
}
