import { STEP_TIME_MS } from '../../../shared/census/method';
import type { RequestRecorder } from '../trace-recorder';
import type { Transport } from '../transport';
import type { Question } from './dns-round';
import { lookUp, type LookUpEnd } from './look-up';

/** The addresses of one host that may be connected to. */
export interface Route {
  addresses: string[];
  /** Adds the other family's, and gives those. */
  more?: () => Promise<string[]>;
  /** False if a family that this machine may reach was asked for in vain. */
  isWhole: boolean;
}

export type RouteEnd =
  | Exclude<LookUpEnd, { kind: 'addresses' }>
  | { kind: 'public'; route: Route; ms: number; lost: number }
  /** It has no address to use but this one, which has opted out. */
  | { kind: 'excluded'; address: string; lost: number }
  | { kind: 'non-public'; addresses: string[]; lost: number };

/** Looks a host up, and applies the address guard and the opt-out list. */
export async function findRoute(
  { ask, permits, excludes, mayReachIpv6 }: Transport,
  name: string,
  { family = 4, limitMs = STEP_TIME_MS, onSlow }: Partial<Question> = {},
  recorder?: RequestRecorder,
): Promise<RouteEnd> {
  const end = await lookUp(ask, { name, family, limitMs, usesBoth: family === 6 || mayReachIpv6(), onSlow });
  if (end.kind !== 'addresses') return end;
  const { rest, ms, lost } = end;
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
  if (rest)
    route.more = () => {
      route.more = undefined;
      return rest().then(add);
    };
  if (add(end.addresses).length === 0) await route.more?.();
  if (route.addresses.length > 0) return { kind: 'public', route, ms, lost };
  const address = answers.find(excludes);
  return address ? { kind: 'excluded', address, lost } : { kind: 'non-public', addresses: answers, lost };
}
