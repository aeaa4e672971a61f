import { useState, type ReactNode } from 'react';
import type { CaseFile } from '../../../shared/cases';
import { api } from '../../api/connection';
import { Confirm } from '../../components/Confirm';
import { Field, Select } from '../../components/fields';
import { splitNames } from '../../components/split-names';
import { KIND_OPTIONS } from './case-fields';

export function EditCase({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
  const [kind, setKind] = useState(file.kind);
  const [domains, setDomains] = useState(file.domains.join(', '));
  return (
    <Confirm
      title={`Edit case ${file.id}`}
      look="primary"
      verb="Save"
      onClose={onClose}
      onConfirm={() => api.cases.change({ id: file.id, kind, domains: splitNames(domains) })}
    >
      <Select label="Kind" options={KIND_OPTIONS} value={kind} onChange={setKind} />
      <Field label="Domains" value={domains} onChange={setDomains} />
    </Confirm>
  );
}
