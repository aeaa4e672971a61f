import { ChevronLeft } from 'lucide-react';
import { Tabs as RadixTabs } from 'radix-ui';
import { useEffect, useId, type ReactNode } from 'react';
import { hrefOf, SECTIONS } from '../app/route';
import './layout.css';

interface PageProps {
  title: string;
  beside?: ReactNode;
  subtitle?: ReactNode;
  back?: { label: string; href: string };
  actions?: ReactNode;
  /** For a screen with sections, each at an address of its own: the screen, and the one that is shown. */
  section?: [screen: keyof typeof SECTIONS, current: string];
  /** The content fills the page and scrolls by itself. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({
  title,
  beside,
  subtitle,
  back,
  actions,
  section,
  fill,
  children,
}: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Canvass`;
  }, [title]);
  return (
    <div className="page" data-fill={fill}>
      <header className="row">
        {back && (
          <a className="back clickable muted" href={back.href} aria-label={back.label} title={back.label}>
            <ChevronLeft size={18} />
          </a>
        )}
        <div className="grow">
          <div className="row">
            <h1 className="clip">{title}</h1>
            {beside}
          </div>
          {subtitle && <p className="muted clip">{subtitle}</p>}
        </div>
        {actions}
      </header>
      {section && sectionLinks(...section)}
      <div
        className="page-body scroll"
        tabIndex={fill ? undefined : 0}
        role={fill ? undefined : 'region'}
        aria-label={fill ? undefined : title}
      >
        {children}
      </div>
    </div>
  );
}

function sectionLinks(screen: keyof typeof SECTIONS, current: string): ReactNode {
  return (
    <nav className="tab-list section-nav" aria-label="Sections">
      {Object.entries(SECTIONS[screen]).map(([key, label]) => (
        <a key={key} href={hrefOf(screen, key)} aria-current={key === current ? 'page' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

interface PanelProps {
  title?: ReactNode;
  actions?: ReactNode;
  /** The content runs to the edges. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, actions, flush, className = '', children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section className={`panel box ${className}`} aria-labelledby={title ? id : undefined}>
      {title && (
        <header className="row">
          <h2 id={id} className="clip">
            {title}
          </h2>
          {actions && <div className="row push">{actions}</div>}
        </header>
      )}
      <div className="panel-body" data-flush={flush}>
        {children}
      </div>
    </section>
  );
}

interface TabsProps {
  label: string;
  tabs: Record<string, ReactNode>;
  initial?: string;
  onChange?: (name: string | undefined) => void;
}

/** A tab whose content is absent is left out. */
export function Tabs({ label, tabs, initial, onChange }: TabsProps): ReactNode {
  const shown = Object.entries(tabs).filter(([, content]) => Boolean(content));
  const idOf = (name = ''): string => name.replace(/\W/g, '-');
  return (
    <RadixTabs.Root
      className="tabs"
      defaultValue={idOf(initial ?? shown[0]?.[0])}
      onValueChange={(id) => onChange?.(Object.keys(tabs).find((name) => idOf(name) === id))}
    >
      <RadixTabs.List className="tab-list" aria-label={label}>
        {shown.map(([name]) => (
          <RadixTabs.Trigger key={name} value={idOf(name)}>
            {name}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      {shown.map(([name, content]) => (
        <RadixTabs.Content key={name} value={idOf(name)} className="tab-content grow scroll">
          {content}
        </RadixTabs.Content>
      ))}
    </RadixTabs.Root>
  );
}
