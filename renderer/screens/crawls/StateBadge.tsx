import type { ReactNode } from 'react';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { WAITING_HOLDS } from '../../../shared/crawls/holds';
import { useConnection } from '../../api/connection';
import { Badge } from '../../components/data';

export function StateBadge({ crawl: { state, live } }: { crawl: CrawlSummary }): ReactNode {
  const isConnected = useConnection(({ status }) => status === 'open');
  if (state === 'finished') return <Badge tone="ok">Finished</Badge>;
  if (state === 'paused') return <Badge tone="warning">Paused</Badge>;
  if (!isConnected) return <Badge>Unknown</Badge>;
  if (live?.pausing) return <Badge tone="info">Pausing</Badge>;
  if (live?.hold === 'not-responding') return <Badge tone="warning">Not responding</Badge>;
  return live?.hold && WAITING_HOLDS.has(live.hold) ? (
    <Badge tone="warning">Waiting</Badge>
  ) : (
    <Badge tone="info">Running</Badge>
  );
}
