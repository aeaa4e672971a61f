import { useMutation } from '@tanstack/react-query';
import { Check, Copy, Download, LoaderCircle, type LucideIcon } from 'lucide-react';
import { useId, useState, type ButtonHTMLAttributes, type ReactNode } from 'react';
import { queryClient, refreshQueries } from '../api/client';
import './controls.css';
import { toast, toastError } from './toasts';

export interface Action<Input extends unknown[], Result = unknown> {
  run: (...input: Input) => void;
  isBusy: boolean;
  error: Error | null;
  /** Of the last run, once that has succeeded. */
  result: Result | undefined;
}

/** Something that changes data. A form shows `error` beside itself; a lone button reports in a toast. */
export function useAction<Input extends unknown[], Result>(
  work: (...input: Input) => Promise<Result>,
  reportIn: 'form' | 'toast' = 'toast',
): Action<Input, Result> {
  const mutationKey = [useId()];
  const { mutate, isPending, error, data } = useMutation({
    mutationKey,
    mutationFn: (input: Input) => work(...input),
    onSuccess: () => void refreshQueries(),
    onError: reportIn === 'toast' ? toastError : undefined,
  });
  return {
    run: (...input) => queryClient.isMutating({ mutationKey }) === 0 && mutate(input),
    isBusy: isPending,
    error: reportIn === 'form' ? error : null,
    result: data,
  };
}

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  look?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  small?: boolean;
  isBusy?: boolean;
}

export function Button({ look, icon: Icon, small, isBusy, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-look={look}
      data-small={small}
      aria-busy={isBusy}
      title={rest['aria-label']}
      {...rest}
    >
      {isBusy ? <LoaderCircle size={14} className="spin" /> : Icon && <Icon size={14} />}
      {children}
    </button>
  );
}

/** Runs an action, and is busy meanwhile. A failure is reported in a toast. */
export function ActionButton({
  run,
  isBusy,
  ...rest
}: ButtonProps & { run: () => Promise<unknown> }): ReactNode {
  const action = useAction(run);
  return <Button {...rest} isBusy={action.isBusy || isBusy} onClick={() => action.run()} />;
}

/** Saves a file whose content is asked for at the click. */
export function ExportButton({
  file,
  of,
  ...rest
}: ButtonProps & { file: string; of: () => Promise<BlobPart> }): ReactNode {
  return <ActionButton icon={Download} run={async () => saveFile(file, await of())} {...rest} />;
}

interface CopyButtonProps {
  text: () => string;
  children?: ReactNode;
  small?: boolean;
}

export function CopyButton({ text, children = 'Copy', small = true }: CopyButtonProps): ReactNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1_500);
  }
  return (
    <Button
      small={small}
      icon={isCopied ? Check : Copy}
      onClick={() => void copy().catch(() => toast('The clipboard is not available.', { tone: 'problem' }))}
    >
      {children}
    </Button>
  );
}

/** Hands a file to the browser's download, which in the desktop app is the system's save dialog. */
export function saveFile(name: string, content: BlobPart): void {
  // Without a byte order mark, Excel reads a CSV file in the system's old code page.
  const href = URL.createObjectURL(
    new Blob(name.endsWith('.csv') ? ['\ufeff', content] : [content], { type: 'application/octet-stream' }),
  );
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
