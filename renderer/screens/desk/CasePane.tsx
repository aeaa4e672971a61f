import { useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { CASE_KIND_LABELS, CASE_STATES, CASE_STATE_LABELS, type CaseState } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { queries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Segmented } from '../../components/fields';
import { Panel, Tabs } from '../../components/layout';
import { Loaded } from '../../components/states';
import { CaseHistory } from './CaseHistory';
import { CaseReply } from './CaseReply';
import { CaseRequest } from './CaseRequest';
import { EditCase } from './EditCase';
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
