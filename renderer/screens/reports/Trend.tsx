import { skipToken, useQuery } from '@tanstack/react-query';
import { ChartLine, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDate } from '../../../shared/basics/format';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { listLabel } from '../../../shared/crawls/lists';
import { TREND_COLUMNS, describeTrend } from '../../../shared/reports/study';
import { queries } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { Button, saveFile } from '../../components/actions';
import { Checkbox, toggled } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/data';

export function Trend({ finished }: { finished: CrawlSummary[] }): ReactNode {
  const crawls = finished.toReversed();
  const [ticked, tick] = useDraft(
    'trend-crawls',
    crawls.flatMap(({ id, list, origin }) => (list.sample || origin ? [] : id)),
  );
  const ids = crawls.map(({ id }) => id).filter((id) => ticked.includes(id));
  const trend = useQuery(queries.reports.trend.queryOptions({ input: ids.length > 1 ? ids : skipToken }));
  return (
    <>
      {crawls.length > 1 && (
        <Panel title="Crawls to follow">
          <div className="columns">
            {crawls.map(({ id, startedAt, list }) => (
              <Checkbox key={id} checked={ids.includes(id)} onChange={(isOn) => tick(toggled(ids, id, isOn))}>
                Crawl {id} · {formatDate(startedAt)} · {listLabel(list)}
              </Checkbox>
            ))}
          </div>
        </Panel>
      )}
      {ids.length < 2 ? (
        <Empty icon={ChartLine} title="A trend needs two finished crawls">
          It follows the cards over time, in each whole crawl and on the domains that all of them checked.
        </Empty>
      ) : (
        <Loaded query={trend}>
          {({ points, files }) => (
            <Panel
              flush
              title="Cards over time"
              actions={Object.entries(files).map(([name, text]) => (
                <Button key={name} small icon={Download} onClick={() => saveFile(name, text)}>
                  Export {name.slice(-3).toUpperCase()}
                </Button>
              ))}
            >
              <img
                className="trend-chart"
                alt="A chart of the table below"
                src={`data:image/svg+xml,${encodeURIComponent(files['trend.svg'])}`}
              />
              <Table label="Trend" rows={points} columns={TREND_COLUMNS} />
              <p className="muted small table-note">{describeTrend(points)}</p>
            </Panel>
          )}
        </Loaded>
      )}
    </>
  );
}
