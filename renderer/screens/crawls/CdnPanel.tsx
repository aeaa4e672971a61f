import type { ReactNode } from 'react';
import { formatShare, formatCount } from '../../../shared/basics/format';
import { CDN_NAMES, describeChallenges } from '../../../shared/census/cdns';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { Panel } from '../../components/layout';

export function CdnPanel({ crawl: { cdns, checked } }: { crawl: CrawlSummary }): ReactNode {
  if (!cdns?.length) return null;
  const advice = describeChallenges(cdns);
  return (
    <Panel flush title="CDNs and bot challenges">
      <table className="table">
        <thead>
          <tr>
            <th>CDN</th>
            <th className="number">Domains</th>
            <th className="number">Share of checked</th>
            <th className="number">Cards</th>
            <th className="number">Challenged</th>
            <th className="number">Share challenged</th>
          </tr>
        </thead>
        <tbody>
          {cdns.map(({ name, domains, cards, challenged }) => (
            <tr key={name}>
              <th>{CDN_NAMES[name]}</th>
              <td className="number">{formatCount(domains)}</td>
              <td className="number muted">{formatShare(domains, checked)}</td>
              <td className="number">{formatCount(cards)}</td>
              <td className="number">{formatCount(challenged)}</td>
              <td className="number muted">{formatShare(challenged, domains)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {advice && <p className="muted small table-note">{advice}</p>}
    </Panel>
  );
}
