import { type ReactNode } from 'react';
import { SIGNATURE_VERDICTS } from '../../../shared/desk/cases';
import type { SignatureAnswer } from '../../../shared/desk/desk';
import { api } from '../../api/client';
import { useAction } from '../../components/actions';
import { useDraft } from '../../app/drafts';
import { ActionForm, Field, bindFields } from '../../components/fields';
import { Notice, type Tone } from '../../components/states';

const TONES: Record<SignatureAnswer['verdict'], Tone> = {
  ours: 'ok',
  replayed: 'warning',
  'not-ours': 'info',
  'cannot-tell': 'neutral',
};

/** In a case, it starts from what the email quotes, and the answer goes into the history and the reply. */
export function SignatureCheck({ caseId, email = '' }: { caseId?: number; email?: string }): ReactNode {
  const [form, setForm] = useDraft(`signature-${caseId}`, {
    headers: email,
    host: '',
    time: '',
    address: '',
  });
  const check = useAction(
    async () => ({ of: form, answer: await api.desk.checkSignature({ ...form, caseId }) }),
    'form',
  );
  const answer = JSON.stringify(check.result?.of) === JSON.stringify(form) && check.result?.answer;
  const bind = bindFields(form, (change) => setForm({ ...form, ...change }));
  return (
    <div className="stack">
      <ActionForm action={check} verb="Check the request">
        <Field
          label="Headers from the log"
          rows={6}
          mono
          placeholder={'Signature-Agent: …\nSignature-Input: …\nSignature: …'}
          {...bind('headers')}
        />
        <div className="fields">
          <Field
            label="Host that received the request"
            placeholder={caseId ? 'Any domain in the email' : 'www.example.org'}
            {...bind('host')}
          />
          <Field
            label="Logged time"
            placeholder={caseId ? 'Any time in the email' : '25/Dec/2026:14:05:09 +0100'}
            {...bind('time')}
          />
        </div>
        <Field
          label="Source address"
          placeholder="192.0.2.7"
          hint="For a report with no signature. Give its time, and Canvass says what was running then."
          {...bind('address')}
        />
      </ActionForm>
      <div role="status">
        {answer && (
          <Notice tone={TONES[answer.verdict]}>
            <strong>{SIGNATURE_VERDICTS[answer.verdict]}.</strong> {answer.explanation}
          </Notice>
        )}
      </div>
    </div>
  );
}
