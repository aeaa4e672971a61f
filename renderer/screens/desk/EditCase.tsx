import { useState, type ReactNode } from 'react';
import type { CaseFile } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import type { CaseChoice } from '../../app/draft-types';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { CaseChooser, domainsOf } from './CaseChooser';

export function EditCase({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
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
