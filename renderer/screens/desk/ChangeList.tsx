import type { ReactNode } from 'react';
import { formatCount } from '../../../shared/basics/format';
import { describeCover, type OptOutChange } from '../../../shared/desk/opt-outs';
import { Badge } from '../../components/data';
import type { Tone } from '../../components/states';

const MOST_SHOWN = 50;
/** Invalid entries come first, so that they are seen however long the list is. */
const KINDS: Record<OptOutChange['kind'], [string, Tone]> = {
  invalid: ['Invalid', 'problem'],
  widen: ['Widened', 'warning'],
  add: ['New', 'ok'],
  present: ['Renewed', 'neutral'],
};

/** A name that is listed already counts too: adding it again makes it outlive a colleague's earlier deletion. */
export function countValid(changes: readonly OptOutChange[] = []): number {
  return changes.filter(({ kind }) => kind !== 'invalid').length;
}

function describe(change: OptOutChange): string {
  if (change.kind === 'invalid') return change.problem;
  if (change.kind === 'present')
    return `${change.optOut.name} has been on the list since ${change.optOut.requestedOn}, and its request is renewed`;
  const already = change.kind === 'add' && change.coveredBy ? ` (${change.coveredBy} covers it already)` : '';
  return `Covers ${describeCover(change.optOut)}${already}`;
}

/** What adding some entries would do. */
export function ChangeList({ changes }: { changes: readonly OptOutChange[] }): ReactNode {
  const groups = Object.entries(KINDS)
    .map(([kind, look]) => ({ look, all: changes.filter((change) => change.kind === kind) }))
    .filter(({ all }) => all.length > 0);
  return (
    <ul className="changes aligned scroll" aria-label="What will change" tabIndex={0}>
      {groups.flatMap(({ look: [label, tone], all }) =>
        [
          ...all.slice(0, MOST_SHOWN).map(describe),
          ...(all.length > MOST_SHOWN ? [`and ${formatCount(all.length - MOST_SHOWN)} more`] : []),
        ].map((text, index) => (
          <li key={`${label} ${index}`}>
            <Badge tone={tone}>{label}</Badge>
            <span className="wrap">{text}</span>
          </li>
        )),
      )}
    </ul>
  );
}
