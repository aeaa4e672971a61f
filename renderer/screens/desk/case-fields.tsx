import type { ReactNode } from 'react';
import { CASE_KINDS, CASE_KIND_LABELS } from '../../../shared/cases';
import { Notice } from '../../components/states';

export const KIND_OPTIONS = CASE_KINDS.map((kind) => [kind, CASE_KIND_LABELS[kind]] as const);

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
        The sender, {sender}, is not at {strangers.join(' or ')}. Make sure that they speak for it.
      </Notice>
    )
  );
}
