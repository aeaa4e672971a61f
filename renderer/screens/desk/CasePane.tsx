import { useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import type { CaseFile } from '../../../shared/desk/cases';
import { CASE_KIND_LABELS, CASE_STATES, CASE_STATE_LABELS, type CaseState } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { queries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import type { CaseChoice } from '../../app/draft-types';
import { clearSavedDraft, useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/dialogs';
import { Field, Form, Segmented } from '../../components/fields';
import { Panel, Tabs } from '../../components/layout';
import { Loaded } from '../../components/states';
import { CaseChooser, domainsOf } from './CaseChooser';
import { CaseReply } from './CaseReply';
import { CaseRequest } from './CaseRequest';
import { SignatureCheck } from './SignatureCheck';

const STATES = CASE_STATES.map((state) => [state, CASE_STATE_LABELS[state]] as const);

export function CasePane({ id }: { id: number }): ReactNode {
  const found = useQuery(queries.cases.get.queryOptions({ input: { id } }));
  const [isConfirmingClose, setConfirmingClose] = useState(false);
  const setState = useAction(async (state: CaseState) => {
    if (state === 'closed' && (await api.cases.get({ id })).unfinished) setConfirmingClose(true);
    else await api.cases.change({ id, state });
  });
  const [isEditing, setEditing] = useState(false);
  return (
    <Loaded query={found}>
      {(file) =>
        isEditing ? (
          <EditCase file={file} onClose={() => setEditing(false)} />
        ) : (
          <Panel
            flush
            title={`Case ${id}: ${CASE_KIND_LABELS[file.kind]}`}
            actions={
              <>
                <Button
                  small
                  look="quiet"
                  icon={Pencil}
                  aria-label="Edit the case"
                  onClick={() => setEditing(true)}
                />
                <Segmented label="State" value={file.state} options={STATES} onChange={setState.run} />
              </>
            }
          >
            <Tabs
              label="Parts of the case"
              tabs={{
                Request: <CaseRequest file={file} onEdit={() => setEditing(true)} />,
                'Was this us?': <SignatureCheck caseId={id} email={file.message} />,
                Reply: <CaseReply file={file} onClose={() => setState.run('closed')} />,
                'Notes and history': <CaseHistory file={file} />,
              }}
            />
            {isConfirmingClose && (
              <Confirm
                title={`Close the case without ${file.kind === 'removal' ? 'a removal' : 'an opt-out'}?`}
                verb="Close it anyway"
                onConfirm={() =>
                  api.cases.change({ id, state: 'closed', withoutOptOut: true, withoutRemoval: true })
                }
                onClose={() => setConfirmingClose(false)}
              >
                <p>
                  {file.unfinished}{' '}
                  {file.kind === 'removal'
                    ? 'Anything that is stored from there is kept.'
                    : 'Later crawls will still send requests there.'}
                </p>
              </Confirm>
            )}
          </Panel>
        )
      }
    </Loaded>
  );
}

function CaseHistory({ file: { id, history } }: { file: CaseFile }): ReactNode {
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

function EditCase({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
  const { id, kind, domains, sender, receivedOn } = file;
  const [choice, setChoice] = useState<CaseChoice>({
    kind,
    ticked: domains,
    others: '',
    sender: sender ?? '',
    receivedOn,
  });
  const save = useAction(
    () => api.cases.change({ id, ...choice, domains: domainsOf(choice) }).then(onClose),
    'form',
  );
  return (
    <Panel title={`Edit case ${id}`}>
      <CaseChooser
        email={file}
        choice={choice}
        onChange={(change) => setChoice({ ...choice, ...change })}
        action={save}
        verb="Save"
        takesFocus
        beside={<Button onClick={onClose}>Cancel</Button>}
      />
    </Panel>
  );
}
