import { useState, type ReactNode } from 'react';
import type { CaseFile } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import type { CaseFacts } from '../../app/draft-types';
import { Confirm } from '../../components/Confirm';
import { Field } from '../../components/fields';
import { splitNames } from '../../components/split-names';
import { CaseFactFields } from './case-fields';

export function EditCase({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
  const [changes, setChanges] = useState<Partial<CaseFacts>>({});
  const [domains, setDomains] = useState<string>();
  return (
    <Confirm
      title={`Edit case ${file.id}`}
      look="primary"
      verb="Save"
      onClose={onClose}
      onConfirm={() =>
        api.cases.change({
          id: file.id,
          ...changes,
          domains: domains === undefined ? undefined : splitNames(domains),
        })
      }
    >
      <CaseFactFields
        facts={{ ...file, sender: file.sender ?? '', ...changes }}
        onChange={(change) => setChanges({ ...changes, ...change })}
      />
      <Field label="Domains" value={domains ?? file.domains.join(', ')} onChange={setDomains} />
    </Confirm>
  );
}
