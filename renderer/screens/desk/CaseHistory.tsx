import type { ReactNode } from 'react';
import type { CaseFile } from '../../../shared/desk/cases';
import { formatTime } from '../../../shared/basics/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { clearSavedDraft, useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Field, Form } from '../../components/fields';

export function CaseHistory({ file: { id, history } }: { file: CaseFile }): ReactNode {
  const [text, setText] = useDraft(`note-${id}`, '');
  const add = useAction(() =>
    api.cases.addNote({ id, text }).then(() => clearSavedDraft(`note-${id}`, text)),
  );
  return (
    <div className="stack">
      <Form onSubmit={add.run}>
        <Field label="Note" required value={text} onChange={setText}>
          <Button type="submit">Add note</Button>
        </Field>
      </Form>
      <ol className="timeline">
        {history.toReversed().map(({ at, actor, text: said, action }, index) => (
          <li key={index} className="wrap">
            <span className="muted small">
              {formatTime(at)} · {actor}
              {action === 'note' ? ' noted' : ''}
            </span>
            <p>{said}</p>
          </li>
        ))}
      </ol>
    </div>
  );
}
