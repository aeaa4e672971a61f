import type { ReactNode } from 'react';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { INTERRUPTION_TEXT } from '../../../shared/crawls/holds';
import { formatCount, formatDuration, formatTime } from '../../../shared/basics/format';
import { provenanceOf } from '../../../shared/crawls/provenance';
import { Facts } from '../../components/data';
import { Panel } from '../../components/layout';

const MOST_SHOWN = 20;

export function Provenance({ crawl }: { crawl: CrawlSummary }): ReactNode {
  const { interruptions } = crawl;
  const lasted = (from: string, to: string | null): string =>
    to === null
      ? 'ongoing'
      : to > from
        ? formatDuration(Math.ceil((Date.parse(to) - Date.parse(from)) / 1000))
        : '';
  return (
    <div className="columns top">
      <Panel title="Where the figures come from">
        <Facts facts={provenanceOf(crawl)} />
      </Panel>
      <Panel title="Interruptions">
        {interruptions.length === 0 ? (
          <p className="muted">
            None. Problems with this computer or its network are listed here, and are not counted as failures
            of sites.
          </p>
        ) : (
          <Facts
            facts={interruptions
              .slice(-MOST_SHOWN)
              .map(({ kind, startedAt: from, endedAt }) => [
                formatTime(from),
                [INTERRUPTION_TEXT[kind], lasted(from, endedAt)].filter(Boolean).join(' · '),
              ])}
          />
        )}
        {interruptions.length > MOST_SHOWN && (
          <p className="muted small">
            The latest {MOST_SHOWN} of {formatCount(interruptions.length)}.
          </p>
        )}
      </Panel>
    </div>
  );
}
