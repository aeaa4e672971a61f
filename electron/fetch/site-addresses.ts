import type { Failure } from '../../shared/probes/trace';
import type { LookUp, Observations } from '../health/observations';
import { lookUp } from '../net/dns/look-up';
import type { RequestRecorder } from '../net/trace-recorder';
import type { Transport } from '../net/transport';
import type { StepBudget } from './step-budget';

/** The addresses of one host that may be connected to. */
export interface Route {
  addresses: string[];
  /** Adds the other family's, and gives those. */
  more?: () => Promise<string[]>;
  /** False if a family that this machine may reach was asked for in vain. */
  isWhole: boolean;
}

export type Finding =
  | { kind: 'route'; route: Route }
  | { kind: 'no-address'; failure: Failure; attempt: LookUp }
  /** It has no address to use but this one, which has opted out. */
  | { kind: 'excluded'; address: string }
  | { kind: 'unanswered'; failure: Failure; attempt: LookUp; queries: number; isCut: boolean }
  | { kind: 'non-public'; addresses: string[]; attempt: LookUp };

interface RouteRequest {
  host: string;
  budget: StepBudget;
  recorder?: RequestRecorder;
}

/** Looks a host up, applies the address guard, and logs what the resolver did. */
export async function findRoute(
  { ask, permits, excludes, mayReachIpv6, awake }: Transport,
  log: Observations,
  { host, budget, recorder }: RouteRequest,
  onSlow?: () => void,
): Promise<Finding> {
  const { family } = log;
  const attempt = log.startLookUp(awake.real.now());
  recorder?.enter('dns', budget.remainingMs);
  const usesBoth = family === 6 || mayReachIpv6();
  const end = await lookUp(ask, { name: host, family, limitMs: budget.remainingMs, usesBoth, onSlow });
  if (end.kind !== 'addresses') {
    log.endLookUp(attempt, awake.real.now(), end.kind === 'no-address' ? end.kind : 'failed', end.lost);
    return end.kind === 'no-address'
      ? { ...end, attempt }
      : { kind: 'unanswered', failure: end.failure, attempt, queries: end.asked, isCut: end.isCut };
  }
  budget.charge(end.ms, awake.real.now());

  const answers: string[] = [];
  const route: Route = { addresses: [], isWhole: true };
  const add = (found: string[] | null): string[] => {
    const permitted = found?.filter((address) => permits(address) && !excludes(address)) ?? [];
    route.isWhole = found !== null;
    route.addresses = [...route.addresses, ...permitted];
    answers.push(...(found ?? []));
    recorder?.resolved([...answers], answers.filter(permits));
    return permitted;
  };
  const { rest } = end;
  route.more =
    rest &&
    (() => {
      route.more = undefined;
      return rest().then(add);
    });
  if (add(end.addresses).length === 0) await route.more?.();
  const isPublic = route.addresses.length > 0;
  const excluded = isPublic ? undefined : answers.find(excludes);
  log.endLookUp(attempt, awake.real.now(), isPublic || excluded ? 'public' : 'non-public', end.lost);
  if (isPublic) log.knownName ??= host;
  if (excluded) return { kind: 'excluded', address: excluded };
  return isPublic ? { kind: 'route', route } : { kind: 'non-public', addresses: answers, attempt };
}
