import { STEP_TIME_MS } from '../../../shared/census/method';
import type { Failure } from '../../../shared/probes/trace';
import type { RequestRecorder } from '../trace-recorder';
import type { Transport } from '../transport';
import { addressesIn, type Question, type RoundEnd } from './dns-client';

/** The addresses of one host that may be connected to. */
export interface Route {
  addresses: string[];
  /** Adds the other family's, and gives those. */
  moreAddresses?: () => Promise<string[]>;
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
    recorder?.note({ dns: { answers: [...answers], barred: answers.filter((each) => !permits(each)) } });
    return permitted;
  };
  if (rest)
    route.moreAddresses = () => {
      route.moreAddresses = undefined;
      return rest().then(add);
    };
  if (add(end.addresses).length === 0) await route.moreAddresses?.();
  if (route.addresses.length > 0) return { kind: 'public', route, ms, lost };
  const address = answers.find(excludes);
  return address ? { kind: 'excluded', address, lost } : { kind: 'non-public', addresses: answers, lost };
}

interface LookUpPlan extends Question {
  /** Whether this machine may reach the other family too. If not, that is asked for only when the first has no address. */
  usesBoth: boolean;
}

/** `lost` counts the queries that came to nothing before the answer. */
type LookUpEnd = { lost: number } & (
  | /** `rest` asks for the other family's addresses, and gives null if no answer comes. */
    { kind: 'addresses'; addresses: string[]; ms: number; rest?: () => Promise<string[] | null> }
  | { kind: 'no-address'; failure: Failure }
  | { kind: 'unanswered'; failure: Failure; asked: number; isCut: boolean }
);

/**
 * Finds a host's addresses, in `family` first. Most sites are reached on those, so the other family is asked
 * for only when the first is slow to resolve, has no address, or fails to connect.
 */
export async function lookUp(
  ask: (question: Question) => Promise<RoundEnd>,
  { name, family, limitMs, usesBoth, onSlow }: LookUpPlan,
): Promise<LookUpEnd> {
  const otherFamily = family === 4 ? 6 : 4;
  let other: Promise<RoundEnd> | undefined;
  const askOther = (): Promise<RoundEnd> => (other ??= ask({ name, family: otherFamily, limitMs, onSlow }));
  let overtake!: (end: RoundEnd) => void;
  const first = ask({
    name,
    family,
    limitMs,
    onSlow: () => {
      onSlow?.();
      if (usesBoth) void askOther().then((end) => addressesIn(end)?.length && overtake(end));
    },
  });
  const quicker = await new Promise<RoundEnd>((resolve) => void first.then((overtake = resolve)));
  if (quicker.kind === 'answered' && quicker.answer.kind === 'addresses') {
    const rest = async (): Promise<string[] | null> =>
      addressesIn((await first) === quicker ? await askOther() : await first);
    return { ...endOf(quicker, quicker), ...(usesBoth && { rest }) };
  }
  // Some servers wrongly deny a whole name when they are asked for its AAAA record.
  const isFinal =
    quicker.kind === 'answered' ? quicker.answer.kind === 'no-such-name' && family === 4 : !other;
  if (isFinal) return endOf(quicker, quicker);
  const second = await askOther();
  if (!addressesIn(second)?.length && quicker.kind === 'unanswered') return endOf(quicker, quicker);
  return endOf(second, quicker);
}

/** `before` is the round that had to end first, if that is another. */
function endOf(end: RoundEnd, before: RoundEnd): LookUpEnd {
  if (end.kind === 'unanswered') {
    const code = end.code?.slice(1);
    const failure: Failure = code
      ? { ...dnsError(`The resolver could not look up the name (${code}).`), code }
      : { outcome: 'timeout', detail: 'dns', message: 'No DNS answer came in time.' };
    return { kind: 'unanswered', failure, asked: end.asked, lost: end.lost, isCut: end.isCut };
  }
  const { answer, lost } = end;
  const ms = end.ms + (before !== end && before.kind === 'answered' ? before.ms : 0);
  if (answer.kind === 'addresses') return { kind: 'addresses', addresses: answer.addresses, ms, lost };
  const message =
    answer.kind === 'no-such-name'
      ? 'The name does not exist (NXDOMAIN).'
      : 'The name has no A or AAAA record.';
  return { kind: 'no-address', failure: dnsError(message), lost };
}

export function dnsError(message: string): Failure & { outcome: 'network-error' } {
  return { outcome: 'network-error', detail: 'dns', message };
}
