import { useQuery } from '@tanstack/react-query';
import { Download, Square } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import { api } from '../../api/connection';
import { queries, refreshQueries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Code } from '../../components/Code';
import { Panel, Tabs } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { Loaded, Notice } from '../../components/states';
import { AuditLog } from './AuditLog';
import { Budget } from './Budget';
import { VisitBadge } from './VisitBadge';
import { NoPages, VisitPages } from './VisitPages';
import { VisitQuestion } from './VisitQuestion';

const REFRESH_MS = 500;
export function VisitPane({ id }: { id: number }): ReactNode {
  const visit = useQuery(queries.visits.get.queryOptions({ input: { id } }));
  const stop = useAction(() => api.visits.stop({ id }));
  const exportLog = useAction(async () =>
    saveFile(`visit-${id}.json`, JSON.stringify(await api.visits.export({ id }), null, 2)),
  );
  const isRunning = visit.data?.log.state === 'running';
  const { isFetching } = visit;
  useEffect(() => {
    if (!isRunning || isFetching) return;
    const timer = setTimeout(() => void refreshQueries(), REFRESH_MS);
    return () => clearTimeout(timer);
  }, [isRunning, isFetching]);

  return (
    <Loaded query={visit}>
      {({ log, fault, live, question }) => (
        <Panel
          flush
          title={
            <>
              Visit {id} <VisitBadge state={log.state} />
            </>
          }
          actions={
            isRunning && live ? (
              <Button small icon={Square} isBusy={stop.isBusy} onClick={() => stop.run()}>
                Stop
              </Button>
            ) : (
              <>
                <span className="muted small">
                  {formatTime(log.startedAt)}
                  {fault || isRunning ? '' : ' · log intact'}
                </span>
                <Button small icon={Download} onClick={() => exportLog.run()}>
                  Export the log
                </Button>
              </>
            )
          }
        >
          <div className="stack tight visit-notices">
            {question && <VisitQuestion question={question} />}
            {log.reason && <Code label="Why it ended" text={log.reason} />}
            {fault && <Notice tone="warning">The audit log could not be verified. {fault}</Notice>}
            {live?.budgets.slice(0, 4).map((budget) => (
              <Budget key={budget.origin} budget={budget} />
            ))}
          </div>
          <Tabs
            label="Parts of the visit"
            tabs={{
              'Audit log': <AuditLog chain={log.chain} />,
              Pages:
                live && live.pages > 0 ? (
                  <VisitPages id={id} count={live.pages} />
                ) : (
                  <NoPages isHeld={live !== null} isRunning={isRunning} />
                ),
              'All origins':
                live &&
                live.budgets.length > 4 &&
                live.budgets.map((budget) => <Budget key={budget.origin} budget={budget} />),
            }}
          />
        </Panel>
      )}
    </Loaded>
  );
}
