import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../shared/crawls/doctor';
import { Button } from './actions';
import './states.css';

export type Tone = 'neutral' | 'info' | 'ok' | 'warning' | 'problem';

const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  info: Info,
  ok: CircleCheck,
  warning: TriangleAlert,
  problem: CircleAlert,
};

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="empty stack tight">
      <span className="empty-icon">
        <Icon size={20} />
      </span>
      <h2>{title}</h2>
      {children && <p className="muted wrap">{children}</p>}
      {action && <div className="row flow">{action}</div>}
    </div>
  );
}

export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <div className="empty row muted" role="status">
      <LoaderCircle size={18} className="spin" />
      {children}
    </div>
  );
}

export function Failed({ error, retry }: { error: Error; retry: () => void }): ReactNode {
  return (
    <Empty icon={CircleAlert} title="That did not work" action={<Button onClick={retry}>Try again</Button>}>
      <span role="alert">{error.message}</span>
    </Empty>
  );
}

/** A query's answer, or its loading or error state. */
export function Loaded<T>({
  query,
  children,
}: {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}): ReactNode {
  if (query.error) return <Failed error={query.error} retry={() => query.refetch()} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

interface NoticeProps {
  tone: Tone;
  icon?: LucideIcon;
  /** A screen reader reads it out as soon as it appears. */
  isUrgent?: boolean;
  action?: { label: string; run: () => void } | false;
  children: ReactNode;
}

export function Notice({ tone, icon, isUrgent, action, children }: NoticeProps): ReactNode {
  const Icon = icon ?? TONE_ICONS[tone];
  return (
    <div className="notice row" data-tone={tone} role={isUrgent || tone === 'problem' ? 'alert' : undefined}>
      <Icon size={15} />
      <div className="grow wrap">{children}</div>
      {action && (
        <Button small onClick={() => action.run()}>
          {action.label}
        </Button>
      )}
    </div>
  );
}

export function Notices({ tone, texts }: { tone: Tone; texts: readonly string[] }): ReactNode {
  return texts.map((text) => (
    <Notice key={text} tone={tone}>
      {text}
    </Notice>
  ));
}

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="problem">{error.message}</Notice>;
}

export function Findings({ findings }: { findings: readonly Finding[] }): ReactNode {
  return (
    <ul className="findings aligned">
      {findings.map(({ subject, level, message, remedy }, index) => {
        const Icon = TONE_ICONS[level];
        return (
          <li key={index} data-tone={level}>
            <Icon size={15} role="img" aria-label={level} aria-hidden={false} />
            <strong>{subject}</strong>
            <span className="wrap">
              {message}
              {remedy && <span className="muted"> {remedy}</span>}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
