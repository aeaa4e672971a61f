import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { Code } from '../../components/Code';
import { Loaded, Notice } from '../../components/states';

export function VisitPages({ id, count }: { id: number; count: number }): ReactNode {
  const pages = useQuery(() => api.visits.pages({ id }), [id, count], { once: true });
  return (
    <Loaded query={pages}>
      {(all) => (
        <div className="stack">
          <p className="muted small">Pages are held in memory, and are not stored.</p>
          {all.map(({ url, text, screenshot, withheld }, index) => (
            <div key={index} className="stack tight">
              <strong className="wrap">{url}</strong>
              {withheld && <Notice tone="info">{withheld}</Notice>}
              {screenshot && (
                <img
                  className="page-picture"
                  alt={`The page at ${url}`}
                  src={`data:image/png;base64,${screenshot}`}
                />
              )}
              {text && <Code label={`The text of ${url}`} text={text.slice(0, 50_000)} />}
            </div>
          ))}
        </div>
      )}
    </Loaded>
  );
}
