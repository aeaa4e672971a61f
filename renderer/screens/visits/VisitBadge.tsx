import type { ReactNode } from 'react';
import type { VisitState } from '../../../shared/visits/visits';
import { Badge } from '../../components/data';
import type { Tone } from '../../components/states';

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
