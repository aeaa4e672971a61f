import { useQuery } from '@tanstack/react-query';
import { FileX } from 'lucide-react';
import type { ReactNode } from 'react';
import { ONCE, queries } from '../../api/queries';
import { Code } from '../../components/Code';
import { Facts } from '../../components/data';
import { Empty, Loaded, Notice } from '../../components/states';

export function VisitPages({ id, count }: { id: number; count: number }): ReactNode {
  const pages = useQuery(
    queries.visits.pages.queryOptions({
      input: { id },
      queryKey: ['pages', id, count],
      placeholderData: (pages, query) => (query?.queryKey[1] === id && count > 0 ? pages : undefined),
      ...ONCE,
    }),
  );
  return (
    <Loaded query={pages}>
      {(all) => (
        <div className="stack">
          <p className="muted small">Pages are held in memory, and are not stored.</p>
          {all.map(({ url, text, screenshot, withheld, addresses }, index) => (
            <div key={index} className="stack tight">
              <strong className="wrap">{url}</strong>
              {withheld && <Notice tone="info">{withheld}</Notice>}
              {addresses.length > 0 && <Facts facts={[['Mail links', addresses.join(', ')]]} />}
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

export function NoPages({ isHeld, isRunning }: { isHeld: boolean; isRunning: boolean }): ReactNode {
  return (
    <Empty icon={FileX} title={isHeld && isRunning ? 'No page has loaded yet' : 'No pages to show'}>
      {!isHeld
        ? 'Pages are never stored. They stay in memory for the last few visits that this console made, until it closes.'
        : !isRunning && 'No page opened, or a site of this visit has been removed. The audit log says which.'}
    </Empty>
  );
}
