import type { ReactNode } from 'react';
import { useAction } from '../api/use-action';
import { Button } from './Button';
import { Form } from './fields';
import { Modal } from './Modal';
import { ErrorNotice } from './states';

interface ConfirmProps {
  title: string;
  verb: string;
  look?: 'primary' | 'danger';
  disabled?: boolean;
  /** For a caller that goes on to show a result in its place. */
  staysOpen?: boolean;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that does one thing. If that fails, it stays open and says why. */
export function Confirm({
  title,
  verb,
  look = 'danger',
  disabled,
  staysOpen,
  onConfirm,
  onClose,
  children,
}: ConfirmProps): ReactNode {
  const confirm = useAction(() => onConfirm().then(() => staysOpen || onClose()), 'form');
  return (
    <Modal title={title} onClose={onClose}>
      <Form onSubmit={confirm.run}>
        {children}
        <ErrorNotice error={confirm.error} />
        <div className="row push">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look={look} isBusy={confirm.isBusy} disabled={disabled}>
            {verb}
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
