import type { ReactNode } from 'react';
import { ROBOTS_PATH } from '../../../shared/census/method';
import { lastRequestOf, type Trace } from '../../../shared/probes/trace';
import { describeRobotsDecision } from '../../../shared/probes/trace-text';
import { Code } from '../../components/Code';
import { Badge } from '../../components/data';

const CONTEXT_LINES = 6;
const LINES_WITHOUT_A_RULE = 40;

export function RobotsDetail({ trace }: { trace: Trace }): ReactNode {
  const file = lastRequestOf(trace, ROBOTS_PATH);
  const lines =
    file?.response && file.response.status < 300 ? (file.body?.text.trimEnd().split(/\r\n?|\n/) ?? []) : [];
  const deciding = trace.robots.flatMap(({ rule }) => rule?.line ?? []);
  const isShown = (line: number): boolean =>
    deciding.length > 0
      ? deciding.some((each) => Math.abs(each - line) <= CONTEXT_LINES)
      : line <= LINES_WITHOUT_A_RULE;
  const excerpt = lines.flatMap((text, index) =>
    isShown(index + 1) ? (
      <span key={index} className="source-line" data-decided={deciding.includes(index + 1)}>
        <span>{index + 1}</span>
        {text.slice(0, 300)}
      </span>
    ) : (
      []
    ),
  );
  return (
    <div className="stack">
      {trace.robots.map((decision, index) => (
        <p key={index} className="wrap">
          <Badge tone={decision.allowed ? 'ok' : 'problem'}>
            {decision.allowed ? 'Allowed' : 'Disallowed'}
          </Badge>{' '}
          <code>{decision.target}</code>
          <span className="muted">: {describeRobotsDecision(decision)}</span>
        </p>
      ))}
      {excerpt.length > 0 && <Code label="robots.txt" text={excerpt} />}
    </div>
  );
}
