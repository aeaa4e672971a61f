import { Dialog } from 'radix-ui';
import { Fragment, useEffect, useState, type ReactNode, type RefObject } from 'react';
import { create } from 'zustand';
import { holdRoute, isRouteHeld, useRoute } from '../app/route';
import { Button, CopyButton, useAction } from './actions';
import { Code } from './data';
import { Form } from './fields';
import { returnFocus } from './focus';
import { ErrorNotice } from './states';

const useOpenDialog = create<{ dialog: ReactNode; count: number }>(() => ({ dialog: null, count: 0 }));

/** The frame shows it, so it outlasts its button, which its own action may take off the screen. */
export function openDialog(dialog: ReactNode): void {
  useOpenDialog.setState(({ count }) => ({ dialog, count: count + 1 }));
}

export function closeDialog(): void {
  useOpenDialog.setState({ dialog: null });
}

useRoute.subscribe(() => isRouteHeld() || closeDialog());

export function OpenDialog(): ReactNode {
  const { dialog, count } = useOpenDialog();
  return <Fragment key={count}>{dialog}</Fragment>;
}

interface ModalProps {
  title: string;
  look?: 'modal' | 'palette';
  /** Without it, the dialog cannot be closed, and the screen behind it cannot be left. */
  onClose?: () => void;
  /** If it is true at the close, the focus goes on to the screen, and not back to where it was. */
  leadsElsewhere?: RefObject<boolean>;
  children: ReactNode;
}

export function Modal({ title, look = 'modal', onClose, leadsElsewhere, children }: ModalProps): ReactNode {
  const [opener] = useState(document.activeElement);
  useEffect(() => (onClose ? undefined : holdRoute()), [onClose]);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className={`dialog box stack ${look}`}
          aria-describedby={undefined}
          onCloseAutoFocus={() => returnFocus(leadsElsewhere?.current ? null : opener)}
        >
          <Dialog.Title className={look === 'palette' ? 'visually-hidden' : 'wrap'}>{title}</Dialog.Title>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface ConfirmProps<Result> {
  title: string;
  verb: string;
  look?: 'primary' | 'danger';
  disabled?: boolean;
  onConfirm: () => Promise<Result>;
  /** What takes the dialog's place afterwards, such as a receipt. Without anything, it closes. */
  showResult?: (result: Result) => ReactNode;
  children: ReactNode;
}

/** A dialog that does one thing. It cannot be closed while that runs, so its result or its error is always shown. */
export function Confirm<Result>({
  title,
  verb,
  look = 'danger',
  disabled,
  onConfirm,
  showResult,
  children,
}: ConfirmProps<Result>): ReactNode {
  const confirm = useAction(async () => {
    const outcome = await onConfirm();
    openDialog(showResult?.(outcome));
  }, 'form');
  return (
    <Modal title={title} onClose={confirm.isBusy ? undefined : closeDialog}>
      <Form onSubmit={confirm.run}>
        {children}
        <ErrorNotice error={confirm.error} />
        <div className="row push">
          <Button disabled={confirm.isBusy} onClick={closeDialog}>
            Cancel
          </Button>
          <Button type="submit" look={look} isBusy={confirm.isBusy} disabled={disabled}>
            {verb}
          </Button>
        </div>
      </Form>
    </Modal>
  );
}

interface ReportProps {
  title: string;
  label: string;
  lines: readonly string[];
  children?: ReactNode;
}

/** What an action did. */
export function Report({ title, label, lines, children }: ReportProps): ReactNode {
  const text = lines.join('\n');
  return (
    <Modal title={title} onClose={closeDialog}>
      {children}
      <Code label={label} text={text} />
      <div className="row push">
        <CopyButton small={false} text={() => text} />
        <Button look="primary" autoFocus onClick={closeDialog}>
          Done
        </Button>
      </div>
    </Modal>
  );
}
