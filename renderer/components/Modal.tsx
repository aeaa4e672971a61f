import { Dialog } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { returnFocus } from './focus';

export function Modal({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const [opener] = useState(document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className="dialog modal stack"
          aria-describedby={undefined}
          onCloseAutoFocus={() => returnFocus(opener)}
        >
          <Dialog.Title className="wrap">{title}</Dialog.Title>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
