import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { CASE_KIND_LABELS, type CaseState } from '../../../shared/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { Button } from '../../components/Button';
import { Segmented } from '../../components/fields';
import { Panel, Tabs } from '../../components/layout';
import { Loaded } from '../../components/states';
import { CaseHistory } from './CaseHistory';
import { CaseReply } from './CaseReply';
import { CaseRequest } from './CaseRequest';
import { EditCase } from './EditCase';
import { SignatureCheck } from './SignatureCheck';

const STATES: [CaseState, string][] = [
  ['open', 'Open'],
  ['waiting', 'Waiting'],
  ['closed', 'Closed'],
];

export function CasePane({ id }: { id: number }): ReactNode {
  const found = useQuery(() => api.cases.get({ id }), [id]);
  const setState = useAction((state: CaseState) => api.cases.change({ id, state }));
  const [isEditing, setEditing] = useState(false);
  return (
    <Loaded query={found}>
      {(file) => (
        <Panel
          flush
          title={`Case ${id}: ${CASE_KIND_LABELS[file.kind]}`}
          actions={
            <>
              <Button
                small
                look="quiet"
                icon={Pencil}
                aria-label="Edit the kind and the domains"
                onClick={() => setEditing(true)}
              />
              <Segmented label="State" value={file.state} options={STATES} onChange={setState.run} />
            </>
          }
        >
          <Tabs
            label="Parts of the case"
            tabs={{
              Request: <CaseRequest file={file} />,
              'Was this us?': <SignatureCheck caseId={id} email={file.message} />,
              Reply: <CaseReply file={file} />,
              'Notes and history': <CaseHistory file={file} />,
            }}
          />
          {isEditing && <EditCase file={file} onClose={() => setEditing(false)} />}
        </Panel>
      )}
    </Loaded>
  );
}
