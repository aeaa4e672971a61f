import { ArrowRight, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { SHARES_NOTE, totalsSideBySide } from '../../../shared/comparison-view';
import type { CrawlSummary } from '../../../shared/crawls';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { OutcomeTag } from '../../components/data';
import { Panel } from '../../components/layout';
import { Empty, Loaded, Notice } from '../../components/states';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { AdoptionChart } from './AdoptionChart';
import { CardChanges } from './CardChanges';

export function Compare(): ReactNode {
  const crawls = useQuery(() => api.crawls.all());
  return (
    <Loaded query={crawls}>
      {(all) =>
        all.length > 1 ? (
          <Pair crawls={all} />
        ) : (
          <Empty
            icon={GitCompareArrows}
            title="It takes two crawls"
            action={
              <Button look="primary" onClick={() => go('crawls', 'new')}>
                Start a crawl
              </Button>
            }
          >
            Then this shows which cards are new, gone or changed.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Pair({ crawls }: { crawls: CrawlSummary[] }): ReactNode {
  const [chosen, setChosen] = useDraft<{ a?: number; b?: number }>('compare', {});
  const [a, b] = [chosen.a, chosen.b].map(
    (id, side) => (crawls.find((crawl) => crawl.id === id) ?? crawls[1 - side])?.id,
  ) as [number, number];
  const found = useQuery(() => api.reports.compare({ a, b }), [a, b]);
  return (
    <>
      <div className="row">
        <CrawlPicker
          label="Earlier crawl"
          crawls={crawls}
          value={a}
          onChange={(id) => setChosen({ a: id, b })}
        />
        <ArrowRight size={16} className="muted" />
        <CrawlPicker
          label="Later crawl"
          crawls={crawls}
          value={b}
          onChange={(id) => setChosen({ a, b: id })}
        />
      </div>
      <Loaded query={found}>
        {(comparison) => (
          <>
            {comparison.warnings.map((warning) => (
              <Notice key={warning} tone="warning">
                {warning}
              </Notice>
            ))}
            <div className="columns roomy">
              <Panel flush>
                <table className="table" aria-label="Totals side by side">
                  <thead>
                    <tr>
                      <th>Outcome</th>
                      <th className="number">Crawl {comparison.a}</th>
                      <th className="number">Crawl {comparison.b}</th>
                      <th className="number">Change</th>
                    </tr>
                  </thead>
                  <tbody>
                    {totalsSideBySide(comparison).map(({ outcome, cells }) => (
                      <tr key={outcome}>
                        <th>
                          <OutcomeTag outcome={outcome} />
                        </th>
                        {cells.map((text, column) => (
                          <td key={column} className="number">
                            {text}
                          </td>
                        ))}
                      </tr>
                    ))}
                  </tbody>
                </table>
                {!comparison.isSameSize && <p className="muted small table-note">{SHARES_NOTE}</p>}
              </Panel>
              <AdoptionChart adoption={comparison.adoption} />
            </div>
            <CardChanges comparison={comparison} />
          </>
        )}
      </Loaded>
    </>
  );
}
