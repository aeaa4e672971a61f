import type { ReactNode } from 'react';
import { CASE_KINDS, CASE_KIND_LABELS } from '../../../shared/desk/cases';
import type { CaseFacts } from '../../app/draft-types';
import { Field, Select, bindFields } from '../../components/fields';
import { Notice } from '../../components/states';

const KIND_OPTIONS = CASE_KINDS.map((kind) => [kind, CASE_KIND_LABELS[kind]] as const);

export function CaseFactFields({
  facts,
  onChange,
}: {
  facts: CaseFacts;
  onChange: (change: Partial<CaseFacts>) => void;
}): ReactNode {
  const bind = bindFields(facts, onChange);
  return (
    <div className="case-facts">
      <Select label="Kind" options={KIND_OPTIONS} {...bind('kind')} />
      <Field label="Reply to" {...bind('sender')} />
      <Field label="Received" type="date" required {...bind('receivedOn')} />
    </div>
  );
}

export function SenderWarning({
  sender,
  strangers,
}: {
  sender: string | null;
  strangers: readonly string[];
}): ReactNode {
  return (
    strangers.length > 0 && (
      <Notice tone="warning">
        The sender's address, {sender}, does not belong to {strangers.join(' or ')}. Make sure that they are
        authorised to make this request.
      </Notice>
    )
  );
}
