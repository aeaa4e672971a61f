import { useMemo, type ReactNode } from 'react';
import { prettyJson } from '../../shared/json';
import './data.css';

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

export function JsonCode({ text, label }: { text: string; label: string }): ReactNode {
  const content = useMemo(() => {
    const pretty = prettyJson(text);
    if (pretty.length > MOST_COLOURED || !/^\s*[[{]/.test(pretty)) return pretty;
    return pretty.split(JSON_TOKEN).map((part, index) =>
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
