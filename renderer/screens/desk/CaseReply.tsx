import { Check, Mail } from 'lucide-react';
import type { ReactNode } from 'react';
import { messageOf } from '../../../shared/basics/errors';
import { mailtoOf, type CaseFile, type EditedReply } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { Button, CopyButton } from '../../components/Button';
import { Field } from '../../components/fields';
import { Notice } from '../../components/states';
import { toast } from '../../components/toasts';

export function CaseReply({
  file: { id, state, reply, editedReply },
  onClose,
}: {
  file: CaseFile;
  onClose: () => void;
}): ReactNode {
  const { isDesktop } = useInfo();
  // What is typed shows at once, and is stored with the case as it changes.
  const [typed, setTyped] = useDraft(`reply-${id}`, undefined);
  const latest = typed ?? editedReply;
  const edit = latest?.body === latest?.of ? null : latest;
  function setEdit(next: EditedReply | null): void {
    setTyped(next ?? { of: reply.body, body: reply.body });
    api.cases
      .saveReply({ id, reply: next })
      .catch((error: unknown) => toast(`The edit was not saved. ${messageOf(error)}`, { tone: 'problem' }));
  }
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
