import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  ENDPOINT_CLASSES,
  STAGES,
  STAGE_LABELS,
  type EndpointClass,
  type Stage,
} from '../../../shared/cards/analysis';
import { FACETS, INVALID, type FoundCards } from '../../../shared/cards/cards';
import { formatCount, plural } from '../../../shared/basics/format';
import { CARD_PATH } from '../../../shared/census/method';
import { isCard, type Outcome } from '../../../shared/census/outcomes';
import { RANGES, RANGE_SHORT_LABELS, type Range } from '../../../shared/census/ranges';
import type { CardView } from '../../app/drafts';
import { OutcomeTag } from '../../components/data';
import { Checkbox, Segmented, toggled } from '../../components/fields';

const OPEN_AT_FIRST = ['stage', 'shape', 'range', 'capability', 'security', 'binding'];
const IN_ORDER = [
  ...OPEN_AT_FIRST.flatMap((open) => FACETS.filter(({ name }) => name === open)),
  ...FACETS.filter(({ name }) => !OPEN_AT_FIRST.includes(name)),
];

const ORDERS: Partial<Record<string, readonly string[]>> = { range: RANGES, stage: [...STAGES, INVALID] };

function labelOf(facet: string, value: string): ReactNode {
  if (facet === 'shape' && isCard(value as Outcome)) return <OutcomeTag outcome={value as Outcome} />;
  if (facet === 'range') return RANGE_SHORT_LABELS[value as Range];
  if (facet === 'stage') return value === INVALID ? 'Invalid' : STAGE_LABELS[value as Stage];
  if (facet === 'endpointClass') return ENDPOINT_CLASSES[value as EndpointClass];
  if (facet === 'group') return `Group ${value}`;
  if (facet === 'path') return value === CARD_PATH ? 'agent-card.json' : 'agent.json';
  return value.slice(0, 100) || '(empty)';
}

/** A card can have several of these. */
const SEVERAL = ['capability', 'security', 'binding', 'error'];

interface FacetListProps {
  found: FoundCards;
  view: CardView;
  isRanked: boolean;
  onChange: (change: Partial<CardView>) => void;
}

export function FacetList({
  found: { facets: counts, unlisted },
  view: { filters, allOf = [] },
  isRanked,
  onChange,
}: FacetListProps): ReactNode {
  return (
    <div className="facets folds scroll" role="group" aria-label="Filters">
      {IN_ORDER.filter(({ name }) => name !== 'range' || isRanked || filters.range?.length).map(
        ({ name: facet, label }) => {
          const counted = counts[facet] ?? [];
          const chosen = filters[facet] ?? [];
          // A chosen value stays in view even when nothing has it, so that it can be unticked.
          const values = [
            ...counted,
            ...chosen
              .filter((value) => !counted.some((each) => each.value === value))
              .map((value) => ({ value, count: 0 })),
          ];
          const order = ORDERS[facet];
          if (order) values.sort((a, b) => order.indexOf(a.value) - order.indexOf(b.value));
          return (
            <details key={facet} open={OPEN_AT_FIRST.includes(facet)}>
              <summary>
                <ChevronRight size={13} className="muted" />
                {label}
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
                    onChange({ filters: { ...filters, [facet]: toggled(chosen, value, isOn) } })
                  }
                >
                  <span className="clip" title={value.slice(0, 300)}>
                    {labelOf(facet, value)}
                  </span>
                  <span className="number muted push">{formatCount(count)}</span>
                </Checkbox>
              ))}
              {SEVERAL.includes(facet) && (chosen.length > 1 || allOf.includes(facet)) && (
                <Segmented
                  label={`Which of the ticked values of ${label} a card must have`}
                  options={{ any: 'Any of these', all: 'All' }}
                  value={allOf.includes(facet) ? 'all' : 'any'}
                  onChange={(rule) => onChange({ allOf: toggled(allOf, facet, rule === 'all') })}
                />
              )}
              {Boolean(unlisted[facet]) && (
                <p className="muted small">
                  {plural(unlisted[facet] ?? 0, 'rarer value')} not listed. Search or filter to reach them.
                </p>
              )}
            </details>
          );
        },
      )}
    </div>
  );
}
