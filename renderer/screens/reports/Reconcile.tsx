import { ListChecks, ScanSearch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { RELATIONS, summariseReconciled, type Reconciled } from '../../../shared/reports/study';
import { api } from '../../api/client';
import { Button, ExportButton, useAction } from '../../components/actions';
import { DropZone } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, ErrorNotice } from '../../components/states';
import { Grid, type Column } from '../../components/data';
import { CrawlPicker } from '../crawls/CrawlPicker';

const COLUMNS: Column<Reconciled>[] = [
  { heading: 'Domain', cell: ({ domain }) => domain },
  { heading: 'Card', width: '130px', cell: ({ relation }) => RELATIONS[relation] },
  {
    heading: 'Reason',
    width: 'minmax(0, 2.4fr)',
    muted: true,
    cell: ({ reason, explanation }) => <span title={explanation}>{explanation ?? reason}</span>,
  },
];
function asCsv(all: readonly Reconciled[]): Promise<string> {
  const columns: (keyof Reconciled)[] = ['domain', 'relation', 'reason', 'explanation'];
  return api.reports.asCsv({ columns, rows: all.map((row) => columns.map((column) => row[column] ?? null)) });
}

export function Reconcile({ finished }: { finished: CrawlSummary[] }): ReactNode {
  const [chosenId, choose] = useState<number>();
  const id = (finished.find((crawl) => crawl.id === chosenId) ?? finished[0])?.id;
  const [result, setResult] = useState<{ id: number; file: File; rows: Reconciled[] }>();
  const reconcile = useAction(async (crawlId: number, file: File, probes: boolean) => {
    if (!probes) setResult(undefined);
    setResult({ id: crawlId, file, rows: await api.reports.reconcile({ id: crawlId, file, probes }) });
  }, 'form');
  if (!id)
    return (
      <Empty icon={ListChecks} title="There is no finished crawl yet">
        A reconciliation sets another census's card domains beside yours.
      </Empty>
    );
  const shown = result?.id === id ? result : undefined;
  const unexplained =
    shown?.rows.filter(({ relation, reason }) => relation === 'only-theirs' && !reason).length ?? 0;
  const actions = shown && (
    <>
      {unexplained > 0 && (
        <Button
          small
          icon={ScanSearch}
          isBusy={reconcile.isBusy}
          onClick={() => reconcile.run(id, shown.file, true)}
        >
          Probe {plural(unexplained, 'domain')} to find out why
        </Button>
      )}
      <ExportButton small file={`reconciliation-${id}.csv`} of={() => asCsv(shown.rows)}>
        Export CSV
      </ExportButton>
    </>
  );
  return (
    <>
      <div className="row">
        <CrawlPicker label="Our crawl" crawls={finished} value={id} onChange={choose} />
      </div>
      <DropZone
        title={shown?.file.name ?? "Drop another census's list of card domains here, or choose one"}
        onFile={(file) => reconcile.run(id, file, false)}
      >
        Nothing is stored, and no site is contacted unless you choose to probe.
      </DropZone>
      <ErrorNotice error={reconcile.error} />
      {shown && (
        <Panel flush className="grow" title={summariseReconciled(shown.rows)} actions={actions}>
          <Grid label="Card domains" rows={shown.rows} columns={COLUMNS} />
        </Panel>
      )}
    </>
  );
}
