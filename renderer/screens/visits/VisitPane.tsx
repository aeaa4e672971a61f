import { Download, Square } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { formatBytes, formatMs, formatTime } from '../../../shared/format';
import { describeQuestion } from '../../../shared/visit-text';
import type { AuditLink, LiveVisit, OriginBudget, VisitState } from '../../../shared/visits';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { refreshQueries, useQuery } from '../../api/use-query';
import { Button } from '../../components/Button';
import { Code } from '../../components/Code';
import { Badge } from '../../components/data';
import { Grid, type Column } from '../../components/Grid';
import { Panel, Tabs } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { Loaded, Notice, type Tone } from '../../components/states';

const REFRESH_MS = 500;
const TONES: Record<VisitState, Tone> = {
  running: 'info',
  finished: 'ok',
  halted: 'problem',
  refused: 'warning',
};

export function VisitBadge({ state }: { state: VisitState }): ReactNode {
  return <Badge tone={TONES[state]}>{state}</Badge>;
}

const COLUMNS: Column<AuditLink>[] = [
  {
    heading: 'Result',
    width: '62px',
    cell: ({ entry }) => (
      <Badge
        tone={
          entry?.status && entry.status < 400 ? 'ok' : entry?.result === 'answered' ? 'neutral' : 'warning'
        }
      >
        {entry?.status ?? entry?.result ?? 'removed'}
      </Badge>
    ),
  },
  {
    heading: 'Request',
    width: 'minmax(0, 1fr)',
    cell: ({ entry }) => entry && `${entry.method} ${entry.url.replace('https://', '')}`,
  },
  {
    heading: 'Size',
    width: '60px',
    numeric: true,
    cell: ({ entry }) => entry?.status && formatBytes(entry.bytes),
  },
  {
    heading: 'Time',
    width: '54px',
    numeric: true,
    cell: ({ entry }) => entry?.status && formatMs(entry.latencyMs),
  },
];

export function VisitPane({ id }: { id: number }): ReactNode {
  const visit = useQuery(() => api.visits.get({ id }), [id]);
  const stop = useAction(() => api.visits.stop({ id }));
  const isRunning = visit.data?.log.state === 'running';
  const { isLoading } = visit;
  useEffect(() => {
    if (!isRunning || isLoading) return;
    const timer = setTimeout(refreshQueries, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [isRunning, isLoading]);

  return (
    <Loaded query={visit}>
      {({ log, fault, live }) => (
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
                  {fault ? '' : ' · log intact'}
                </span>
                <Button
                  small
                  icon={Download}
                  onClick={() => saveFile(`visit-${id}.json`, JSON.stringify(log, null, 2))}
                >
                  Export the log
                </Button>
              </>
            )
          }
        >
          <div className="stack tight visit-notices">
            {live?.question && <Ask id={id} question={live.question} />}
            {log.reason && <Code label="Why it ended" text={log.reason} />}
            {fault && !(isRunning && live) && (
              <Notice tone="warning">The audit log cannot be vouched for. {fault}</Notice>
            )}
            {live?.budgets.slice(0, 4).map((budget) => (
              <Budget key={budget.origin} budget={budget} />
            ))}
          </div>
          <Tabs
            label="Parts of the visit"
            tabs={{
              Requests: <Requests chain={log.chain} />,
              Pages: live && live.pages > 0 && <Pages id={id} count={live.pages} />,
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

function Ask({ id, question }: { id: number; question: NonNullable<LiveVisit['question']> }): ReactNode {
  const answer = useAction((approved: boolean) =>
    api.visits.answer({ id, questionId: question.id, approved }),
  );
  return (
    <div role="alert">
      <Notice tone="warning">
        <div className="stack tight">
          <strong>{describeQuestion(question)}</strong>
          {question.kind === 'action' && <Code label="What it would send" text={question.body} />}
          <div className="row">
            <Button small onClick={() => answer.run(false)}>
              Decline
            </Button>
            <Button small look="primary" onClick={() => answer.run(true)}>
              Approve
            </Button>
          </div>
        </div>
      </Notice>
    </div>
  );
}

function Budget({
  budget: { origin, sent, limit, perSecond, backoffSeconds, feedback, authEndpoint },
}: {
  budget: OriginBudget;
}): ReactNode {
  return (
    <div className="small">
      <div className="row">
        <span className="clip grow">{origin}</span>
        {backoffSeconds > 0 && <Badge tone="warning">backing off, {backoffSeconds} s</Badge>}
        <progress value={sent} max={limit} aria-label={`Requests to ${origin}`} />
        <span className="muted number">
          {sent} of {limit} · {perSecond}/s
        </span>
      </div>
      <p className="muted wrap">
        {[feedback && `Feedback: ${feedback}`, authEndpoint && `Authorises agents at ${authEndpoint}`]
          .filter(Boolean)
          .join(' · ')}
      </p>
    </div>
  );
}

function Requests({ chain }: { chain: AuditLink[] }): ReactNode {
  const [hash, setHash] = useState<string>();
  const entry = chain.find((link) => link.hash === hash)?.entry;
  const answers =
    entry?.confirmations.map(
      ({ approved, by, timestamp, question }) =>
        `${approved ? 'Approved' : 'Declined'} by ${by} at ${timestamp}: ${describeQuestion(question)}`,
    ) ?? [];
  return (
    <div className="visit-requests">
      <Grid
        label="Audit log"
        rows={chain}
        columns={COLUMNS}
        selected={(link) => link.hash === hash}
        onSelect={(link) => setHash(link.hash)}
      />
      {entry && (
        <Code
          label="The chosen entry"
          text={[`${entry.timestamp} ${entry.method} ${entry.url}`, ...answers, entry.note]
            .filter(Boolean)
            .join('\n')}
        />
      )}
    </div>
  );
}

function Pages({ id, count }: { id: number; count: number }): ReactNode {
  const pages = useQuery(() => api.visits.pages({ id }), [id, count], { once: true });
  return (
    <Loaded query={pages}>
      {(all) => (
        <div className="stack">
          <p className="muted small">Pages are held in memory, and are not stored.</p>
          {all.map(({ url, text, screenshot, withheld }, index) => (
            <div key={index} className="stack tight">
              <strong className="wrap">{url}</strong>
              {withheld && <Notice tone="info">{withheld}</Notice>}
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
