import { Fragment, useMemo, type ReactNode } from 'react';
import { OUTCOME_COLOURS, OUTCOME_TEXT, type Outcome } from '../../shared/census/outcomes';
import './data.css';
import type { Tone } from './states';

/** A colour, always beside its name. */
function Swatch({ colour, name }: { colour?: string; name: string }): ReactNode {
  return (
    <span className="outcome">
      {colour && <span className="swatch" style={{ background: colour }} />}
      {name}
    </span>
  );
}

export function OutcomeTag({ outcome }: { outcome: Outcome | null }): ReactNode {
  if (!outcome) return <Swatch name="No verdict" />;
  return <Swatch colour={OUTCOME_COLOURS[outcome]} name={OUTCOME_TEXT[outcome].label} />;
}

export function Legend({ entries }: { entries: readonly { colour: string; name: string }[] }): ReactNode {
  return (
    <div className="legend muted">
      {entries.map((entry) => (
        <Swatch key={entry.name} {...entry} />
      ))}
    </div>
  );
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Badges({ values }: { values: readonly string[] }): ReactNode {
  if (values.length === 0) return <span className="muted">None</span>;
  return (
    <span className="row flow">
      {values.slice(0, 40).map((value, index) => (
        <Badge key={index}>{value.slice(0, 100)}</Badge>
      ))}
      {values.length > 40 && <span className="muted">and {values.length - 40} more</span>}
    </span>
  );
}

interface FactsProps {
  facts: readonly (readonly [label: string, value: ReactNode])[];
  mono?: boolean;
}

/** Labelled values. One that is absent is left out. */
export function Facts({ facts, mono }: FactsProps): ReactNode {
  return (
    <dl className={mono ? 'facts mono' : 'facts'}>
      {facts.map(([label, value], index) =>
        value === null || value === undefined || value === false ? null : (
          <Fragment key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ),
      )}
    </dl>
  );
}

export type Stat = readonly [label: string, value: string, note?: string];

export function Stats({ stats }: { stats: readonly Stat[] }): ReactNode {
  return (
    <dl className="stats box muted small">
      {stats.map(([label, value, note]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="stat-value">{value}</dd>
          {note && <dd className="clip">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Colouring more than this would make the pane sluggish. */
const MOST_COLOURED = 60_000;
const JSON_TOKEN = /("(?:[^"\\\n]|\\.)*":?)/;

export function Code({ text, label }: { text: ReactNode; label: string }): ReactNode {
  return (
    <pre className="code" tabIndex={0} role="group" aria-label={label}>
      {text}
    </pre>
  );
}

/** It colours the text, and changes none of it. */
export function JsonCode({ text, label }: { text: string; label: string }): ReactNode {
  const content = useMemo(() => {
    if (text.length > MOST_COLOURED || !/^\s*[[{]/.test(text)) return text;
    return text.split(JSON_TOKEN).map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <span key={index} className={part.endsWith(':') ? 'json-key' : 'json-string'}>
          {part}
        </span>
      ),
    );
  }, [text]);
  return <Code text={content} label={label} />;
}
