import { useEffect, useState, type ReactNode } from 'react';
import { formatMs } from '../../../shared/basics/format';
import { describeWithheld } from '../../../shared/probes/explain-step';
import type { RequestTrace, Trace } from '../../../shared/probes/trace';
import { chargedMs, PHASES, phasesOf, traceEnd } from '../../../shared/probes/trace';
import { Badge, Legend } from '../../components/data';
import { Panel } from '../../components/layout';

interface WaterfallProps {
  trace: Trace;
  /** Present while the probe runs. */
  startedAt?: number;
  selected: RequestTrace | undefined;
  onSelect: (index: number) => void;
}

function useElapsed(startedAt: number | undefined): number {
  const [elapsed, setElapsed] = useState(0);
  useEffect(() => {
    if (startedAt === undefined) return;
    const timer = setInterval(() => setElapsed(performance.now() - startedAt), 40);
    return () => clearInterval(timer);
  }, [startedAt]);
  return startedAt === undefined ? 0 : elapsed;
}

function StatusBadge({ request: { response, failure } }: { request: RequestTrace }): ReactNode {
  if (failure)
    return (
      <Badge tone="problem">
        {failure.outcome === 'timeout' ? 'timeout' : failure.detail.replace('-address', '')}
      </Badge>
    );
  if (!response) return <Badge>…</Badge>;
  return (
    <Badge tone={response.status < 300 ? 'ok' : response.status < 400 ? 'info' : 'warning'}>
      {response.status}
    </Badge>
  );
}

function Address({ url }: { url: string }): ReactNode {
  const [, host, path] = /^(?:https:\/\/)?(.*?)((?<!\/)\/(?!\/).*)?$/s.exec(url) ?? [];
  return (
    <span className="address" title={url}>
      <span className="clip">{path ?? '/'}</span>
      <span className="clip muted small">{host || 'No location'}</span>
    </span>
  );
}

export function Waterfall({ trace, startedAt, selected, onSelect }: WaterfallProps): ReactNode {
  const now = useElapsed(startedAt);
  const span = Math.max(traceEnd(trace), now, startedAt === undefined ? 1 : 1_200) * 1.02;
  const at = (ms: number): string => `${(100 * ms) / span}%`;

  return (
    <Panel flush title="Requests" actions={<Legend entries={Object.values(PHASES)} />}>
      <ol>
        {trace.entries.map((entry, index) => (
          <li key={index}>
            {entry.kind === 'withheld' ? (
              <div className="waterfall-row withheld muted">
                <span>
                  <Badge>not sent</Badge>
                </span>
                <Address url={entry.url} />
                <span className="clip">{describeWithheld(entry)}</span>
              </div>
            ) : (
              <button
                className="waterfall-row clickable"
                aria-pressed={entry === selected}
                onClick={() => onSelect(index)}
              >
                <span>
                  <StatusBadge request={entry} />
                </span>
                <Address url={entry.url} />
                <span className="track">
                  {phasesOf(entry, now).map(({ phase, start, ms }, order) => (
                    <span
                      key={order}
                      title={`${PHASES[phase].name}: ${formatMs(ms)}`}
                      data-phase={phase}
                      style={{ left: at(start), width: at(ms), background: PHASES[phase].colour }}
                    />
                  ))}
                  {entry.deadline !== null && entry.deadline <= span && (
                    <span
                      className="deadline"
                      title="The step's five seconds end here"
                      style={{ left: at(entry.deadline) }}
                    />
                  )}
                </span>
                <span className="number muted">{formatMs(chargedMs(entry, now))}</span>
              </button>
            )}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
