import type { Failure } from '../../../shared/probes/trace';
import type { Family } from '../address-guard';
import type { Question, RoundEnd } from './dns-round';

export interface LookUpPlan extends Question {
  /** Whether this machine may reach the other family too. If not, that is asked for only when the first has no address. */
  usesBoth: boolean;
}

/** `lost` counts the queries that came to nothing before the answer. */
export type LookUpEnd =
  /** `rest` asks for the other family's addresses, and gives null if no answer comes. */
  | {
      kind: 'addresses';
      addresses: string[];
      ms: number;
      lost: number;
      rest?: () => Promise<string[] | null>;
    }
  | { kind: 'no-address'; failure: Failure; lost: number }
  | { kind: 'unanswered'; failure: Failure; asked: number; lost: number; isCut: boolean };

/**
 * Finds a host's addresses, in `family` first. Most sites are reached on those, so the other family is asked
 * for only when the first is slow to resolve, has no address, or fails to connect.
 */
export async function lookUp(
  ask: (question: Question) => Promise<RoundEnd>,
  { name, family, limitMs, usesBoth, onSlow }: LookUpPlan,
): Promise<LookUpEnd> {
  const otherFamily: Family = family === 4 ? 6 : 4;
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

function addressesIn(end: RoundEnd): string[] | null {
  if (end.kind === 'unanswered') return null;
  return end.answer.kind === 'addresses' ? end.answer.addresses : [];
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
