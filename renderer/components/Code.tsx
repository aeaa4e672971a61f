import { useMemo, type ReactNode } from 'react';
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
