import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { FACETS, type Facet, type FacetCounts } from '../../../shared/cards';
import { formatCount } from '../../../shared/format';
import { CARD_PATH } from '../../../shared/method';
import { isCard, type Outcome } from '../../../shared/outcomes';
import { RANGES, RANGE_SHORT_LABELS, type Range } from '../../../shared/ranges';
import { OutcomeTag } from '../../components/data';
import { Checkbox } from '../../components/fields';
import type { Filters } from './card-filters';

const TITLES: Record<Facet, string> = {
  shape: 'Shape',
  range: 'Rank',
  path: 'Path',
  skills: 'Skills',
  capability: 'Capabilities',
  signed: 'Signed',
  security: 'Security',
  binding: 'Bindings',
  provider: 'Provider',
  redirected: 'Redirected',
  status: 'Status',
  contentType: 'Content-Type',
  cacheControl: 'Cache-Control',
  etag: 'ETag',
};
const OPEN_AT_FIRST: readonly Facet[] = ['shape', 'range', 'capability', 'security', 'binding'];

function labelOf(facet: Facet, value: string): ReactNode {
  if (facet === 'shape' && isCard(value as Outcome)) return <OutcomeTag outcome={value as Outcome} />;
  if (facet === 'range') return RANGE_SHORT_LABELS[value as Range];
  if (facet === 'path') return value === CARD_PATH ? 'agent-card.json' : 'agent.json';
  return value.slice(0, 100) || '(empty)';
}

export function FacetList({
  counts,
  filters,
  onChange,
}: {
  counts: FacetCounts;
  filters: Filters;
  onChange: (filters: Filters) => void;
}): ReactNode {
  return (
    <div className="facets scroll" role="group" aria-label="Filters">
      {FACETS.map((facet) => {
        const chosen = filters[facet] ?? [];
        // A chosen value stays in view even when nothing has it, so that it can be unticked.
        const values = [
          ...counts[facet],
          ...chosen
            .filter((value) => !counts[facet].some((each) => each.value === value))
            .map((value) => ({ value, count: 0 })),
        ];
        if (facet === 'range')
          values.sort((a, b) => RANGES.indexOf(a.value as Range) - RANGES.indexOf(b.value as Range));
        return (
          <details key={facet} open={OPEN_AT_FIRST.includes(facet)}>
            <summary>
              <ChevronRight size={13} />
              {TITLES[facet]}
              {chosen.length > 0 && (
                <span className="badge push" data-tone="info">
                  {chosen.length}
                </span>
              )}
            </summary>
            {values.map(({ value, count }) => (
              <Checkbox
                key={value}
                checked={chosen.includes(value)}
                onChange={(isOn) =>
                  onChange({
                    ...filters,
                    [facet]: isOn ? [...chosen, value] : chosen.filter((other) => other !== value),
                  })
                }
              >
                <span className="clip" title={value.slice(0, 300)}>
                  {labelOf(facet, value)}
                </span>
                <span className="number muted push">{formatCount(count)}</span>
              </Checkbox>
            ))}
          </details>
        );
      })}
    </div>
  );
}
