import type { ReactNode } from 'react';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { Badge } from '../../components/data';

export function StateBadge({ crawl: { state, live } }: { crawl: CrawlSummary }): ReactNode {
  if (state === 'finished') return <Badge tone="ok">Finished</Badge>;
  if (state === 'paused') return <Badge tone="warning">Paused</Badge>;
  return <Badge tone="info">{live?.pausing ? 'Pausing' : 'Running'}</Badge>;
}
