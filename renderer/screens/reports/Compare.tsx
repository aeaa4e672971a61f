import { useQuery } from '@tanstack/react-query';
import { ArrowRight, GitCompareArrows } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import {
  summariseChanges,
  describeTotals,
  describeChanges,
  describeFieldTally,
  totalsSideBySide,
} from '../../../shared/reports/comparison-view';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { queries } from '../../api/client';
import { go, useRoute } from '../../app/route';
import { Button } from '../../components/Button';
import { OutcomeTag } from '../../components/data';
import { Checkbox } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, Loaded, Notice } from '../../components/states';
import { CrawlPicker } from '../crawls/CrawlPicker';
import { CardChanges } from './CardChanges';
import { Table } from '../../components/tables';

const FIELDS_SHOWN = 8;

type Crawls = Record<'all' | 'finished', CrawlSummary[]>;

export function Compare(crawls: Crawls): ReactNode {
  if (crawls.all.length > 1) return <Pair {...crawls} />;
  const start = (
    <Button look="primary" onClick={() => go('crawls', 'new')}>
      Start a crawl
    </Button>
  );
  return (
    <Empty icon={GitCompareArrows} title="A comparison needs two crawls" action={start}>
      It shows which cards are new, gone or changed between them.
    </Empty>
  );
}

function Pair({ all, finished }: Crawls): ReactNode {
  const [, , ...chosen] = useRoute();
  const [withDetails, setWithDetails] = useState(false);
  const latest = finished.length > 1 ? finished : all;
  const [a, b] = [0, 1].map((side) => Number(chosen[side]) || latest[1 - side]?.id) as [number, number];
  const found = useQuery(queries.reports.compare.queryOptions({ input: { a, b } }));
  return (
    <>
      <div className="row">
        <CrawlPicker
          label="Earlier crawl"
          crawls={all}
          value={a}
          onChange={(id) => go('reports', 'compare', id, b)}
        />
        <ArrowRight size={16} className="muted" />
        <CrawlPicker
          label="Later crawl"
          crawls={all}
          value={b}
          onChange={(id) => go('reports', 'compare', a, id)}
        />
        <span className="push" />
        <Checkbox checked={withDetails} onChange={setWithDetails}>
          Show the details of each outcome
        </Checkbox>
      </div>
      <Loaded query={found}>
        {(comparison) => (
          <>
            {comparison.warnings.map((warning) => (
              <Notice key={warning} tone="warning">
                {warning}
              </Notice>
            ))}
            <Panel title="What changed">
              <ul className="stack tight">
                {[
                  `${summariseChanges(comparison)}.`,
                  ...describeChanges(comparison),
                  ...comparison.changedFields.slice(0, FIELDS_SHOWN).map(describeFieldTally),
                ].map((sentence) => (
                  <li key={sentence} className="wrap">
                    {sentence}
                  </li>
                ))}
              </ul>
            </Panel>
            <Panel flush>
              <Table
                label="Totals side by side"
                rows={totalsSideBySide(comparison, withDetails)}
                columns={[
                  {
                    heading: 'Outcome',
                    cell: ({ outcome, detail }) =>
                      detail ? (
                        <span className="detail-row muted wrap">{detail}</span>
                      ) : (
                        <OutcomeTag outcome={outcome} />
                      ),
                  },
                  ...[`Crawl ${a}`, `Crawl ${b}`, 'Change'].map((heading, index) => ({
                    heading,
                    numeric: true,
                    cell: ({ cells }: { cells: string[] }) => cells[index],
                  })),
                ]}
              />
              {describeTotals(comparison) && (
                <p className="muted small table-note">{describeTotals(comparison)}</p>
              )}
            </Panel>
            <CardChanges key={`${a} ${b}`} comparison={comparison} />
          </>
        )}
      </Loaded>
    </>
  );
}
