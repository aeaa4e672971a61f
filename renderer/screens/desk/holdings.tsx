import type { ReactNode } from 'react';
import type { Holdings } from '../../../shared/desk/desk';
import { formatDate, formatTime, plural } from '../../../shared/basics/format';
import { useAction } from '../../api/use-action';
import { hrefOf } from '../../app/route';
import { showCards } from '../cards/card-filters';
import { openSavedProbe } from '../probe/probe-store';

export function HeldCards({ cards }: Pick<Holdings, 'cards'>): ReactNode {
  return cards.map(({ id, crawlId, domain, name, fetchedAt }) => (
    <div key={id}>
      <button
        type="button"
        className="link"
        onClick={() => showCards(crawlId, {}, { search: domain, selectedId: id })}
      >
        {name ?? 'Unnamed agent'}
      </button>
      <span className="muted">
        {' '}
        · {domain}, crawl {crawlId}, {formatDate(fetchedAt)}
      </span>
    </div>
  ));
}

export function HeldProbes({ probes }: Pick<Holdings, 'probes'>): ReactNode {
  const open = useAction(openSavedProbe);
  return probes.map(({ id, domain, savedAt }) => (
    <div key={id}>
      <button type="button" className="link" onClick={() => open.run(id)}>
        {domain}
      </button>
      <span className="muted"> · {formatTime(savedAt)}</span>
    </div>
  ));
}

export function HeldVisits({ visits }: Pick<Holdings, 'visits'>): ReactNode {
  return visits.map(({ id, host, requests }) => (
    <div key={`${id} ${host}`}>
      <a className="link" href={hrefOf('visits', 'log', id)}>
        Visit {id}
      </a>
      <span className="muted">
        {' '}
        · {plural(requests, 'audit entry', 'audit entries')} for {host}
      </span>
    </div>
  ));
}
