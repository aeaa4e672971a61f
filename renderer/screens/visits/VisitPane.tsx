import { useQuery } from '@tanstack/react-query';
import { FileX, Square } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { formatBytes, formatMs, formatTime, plural } from '../../../shared/basics/format';
import type { AuditLink, OpenQuestion, OriginBudget, VisitState } from '../../../shared/visits/visits';
import { describeQuestion } from '../../../shared/visits/visits';
import { api, ONCE, queries, refreshQueries } from '../../api/client';
import { ActionButton, Button, ExportButton, useAction } from '../../components/actions';
import { Badge, Code, Facts, Grid, type Column } from '../../components/data';
import { Panel, Tabs } from '../../components/layout';
import { Empty, Loaded, Notice, type Tone } from '../../components/states';

const REFRESH_MS = 500;

const TONES: Record<VisitState, Tone> = {
  running: 'info',
  finished: 'ok',
  failed: 'warning',
  halted: 'problem',
  refused: 'warning',
};

export function VisitBadge({ state }: { state: VisitState }): ReactNode {
  return <Badge tone={TONES[state]}>{state}</Badge>;
}

export function VisitPane({ id }: { id: number }): ReactNode {
  const visit = useQuery(queries.visits.get.queryOptions({ input: { id } }));
  const exportLog = async (): Promise<string> => JSON.stringify(await api.visits.export({ id }), null, 2);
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
              <ActionButton small icon={Square} run={() => api.visits.stop({ id })}>
                Stop
              </ActionButton>
            ) : (
              <>
                <span className="muted small">
                  {formatTime(log.startedAt)}
                  {fault || isRunning ? '' : ' · log intact'}
                </span>
                <ExportButton small file={`visit-${id}.json`} of={exportLog}>
                  Export the log
                </ExportButton>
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

function Budget({ budget }: { budget: OriginBudget }): ReactNode {
  const { origin, sent, limit, perSecond, backoffSeconds, feedback, authEndpoint } = budget;
  return (
    <div className="small">
      <div className="row">
        <span className="clip grow">{origin}</span>
        {backoffSeconds > 0 && <Badge tone="warning">backing off, {backoffSeconds} s</Badge>}
        <progress value={sent} max={limit} aria-label={`Requests to ${origin}`} />
        <span className="muted number">
          {plural(sent, 'request')} (limit {limit}), {perSecond} per second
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

function VisitQuestion({ question }: Pick<OpenQuestion, 'question'>): ReactNode {
  const answer = useAction((approved: boolean) => api.visits.answer({ questionId: question.id, approved }));
  return (
    <Notice isUrgent tone="warning">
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
  );
}

const COLUMNS: Column<AuditLink>[] = [
  {
    heading: 'Result',
    width: '74px',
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

function AuditLog({ chain }: { chain: AuditLink[] }): ReactNode {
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

function VisitPages({ id, count }: { id: number; count: number }): ReactNode {
  const pages = useQuery(
    queries.visits.pages.queryOptions({
      input: { id },
      queryKey: ['pages', id, count],
      placeholderData: (pages, query) => (query?.queryKey[1] === id ? pages : undefined),
      ...ONCE,
    }),
  );
  return (
    <Loaded query={pages}>
      {(all) => (
        <div className="stack">
          <p className="muted small">Pages are held in memory, and are not stored.</p>
          {all.map(({ url, text, screenshot, withheld, addresses }, index) => (
            <div key={index} className="stack tight">
              <strong className="wrap">{url}</strong>
              {withheld && <Notice tone="info">{withheld}</Notice>}
              {addresses.length > 0 && <Facts facts={[['Mail links', addresses.join(', ')]]} />}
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

function NoPages({ isHeld, isRunning }: { isHeld: boolean; isRunning: boolean }): ReactNode {
  return (
    <Empty icon={FileX} title={isHeld && isRunning ? 'No page has loaded yet' : 'No pages to show'}>
      {!isHeld
        ? 'Pages are never stored. They stay in memory for the last few visits that this console made, until it closes.'
        : !isRunning && 'No page opened, or a site of this visit has been removed. The audit log says which.'}
    </Empty>
  );
}
