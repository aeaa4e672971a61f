import { Check, Copy, LoaderCircle, type LucideIcon } from 'lucide-react';
import { useState, type ButtonHTMLAttributes, type ReactNode } from 'react';
import './controls.css';
import { toast } from './toasts';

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

export function CopyButton({
  text,
  children = 'Copy',
  small = true,
}: {
  text: () => string;
  children?: ReactNode;
  small?: boolean;
}): ReactNode {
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
