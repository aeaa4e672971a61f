import { Check, Mail } from 'lucide-react';
import type { ReactNode } from 'react';
import { mailtoOf, type CaseFile } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { Button, CopyButton } from '../../components/Button';
import { Field } from '../../components/fields';
import { Notice } from '../../components/states';
import { toast } from '../../components/toasts';

export function CaseReply({
  file: { id, state, reply },
  onClose,
}: {
  file: CaseFile;
  onClose: () => void;
}): ReactNode {
  const { isDesktop } = useInfo();
  const [edit, setEdit] = useDraft(`reply-${id}`, undefined);
  const body = edit?.body ?? reply.body;

  const openMail = useAction(async () => {
    if (!isDesktop) location.assign(mailtoOf({ ...reply, body }));
    else if (await api.cases.openReply({ id, body }))
      toast('The reply is too long for a mail link. It is copied, so paste it in.');
  });
  return (
    <div className="stack">
      {edit && edit.of !== reply.body && (
        <Notice tone="warning" action={{ label: 'Use the new draft', run: () => setEdit(null) }}>
          The facts have changed since you edited this.
        </Notice>
      )}
      <Field
        label={`Reply${reply.to ? ` to ${reply.to}` : ''}`}
        rows={18}
        value={body}
        onChange={(value) => setEdit({ of: edit?.of ?? reply.body, body: value })}
      />
      <div className="row">
        <Button look="primary" icon={Mail} onClick={() => openMail.run()}>
          Open in the mail client
        </Button>
        <CopyButton small={false} text={() => body}>
          Copy reply
        </CopyButton>
        <span className="push" />
        <Button icon={Check} disabled={state === 'closed'} onClick={onClose}>
          {state === 'closed' ? 'Closed' : 'Close the case'}
        </Button>
      </div>
    </div>
  );
}
