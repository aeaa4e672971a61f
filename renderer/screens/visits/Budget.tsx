import { plural } from '../../../shared/basics/format';
import type { ReactNode } from 'react';
import type { OriginBudget } from '../../../shared/visits/visits';
import { Badge } from '../../components/data';

export function Budget({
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
