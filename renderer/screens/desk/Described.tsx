import type { ReactNode } from 'react';
import type { Fact, FactLine } from '../../../shared/desk/descriptions';
import { useAction } from '../../api/use-action';
import { go } from '../../app/route';
import { Facts } from '../../components/data';
import { showCards } from '../cards/card-filters';
import { openSavedProbe } from '../probe/probe-store';

async function openSubject(subject: NonNullable<FactLine['subject']>): Promise<void> {
  if (subject.kind === 'card')
    showCards(subject.card.crawlId, {}, { search: subject.card.domain, selectedId: subject.card.id });
  else if (subject.kind === 'probe') await openSavedProbe(subject.id);
  else if (subject.kind === 'visit') go('visits', 'log', subject.id);
  else go('desk', 'cases', subject.id);
}

export function Described({ facts }: { facts: readonly Fact[] }): ReactNode {
  const open = useAction(openSubject);
  const lineOf = ({ subject, text }: FactLine, index: number): ReactNode => (
    <div key={index}>
      {subject && (
        <button type="button" className="link" onClick={() => open.run(subject)}>
          {subject.name}
        </button>
      )}
      {subject ? <span className="muted"> · {text}</span> : text}
    </div>
  );
  const none = <span className="muted">None</span>;
  return (
    <Facts facts={facts.map(([label, lines]) => [label, lines.length > 0 ? lines.map(lineOf) : none])} />
  );
}
