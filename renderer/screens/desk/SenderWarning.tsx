import type { ReactNode } from 'react';
import { Notice } from '../../components/states';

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
