import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/basics/errors';
import type { PageCapture, VisitLog, VisitState } from '../../shared/visits/visits';
import type { OpenVisit } from './open-visit';
import { signalsOf, verbatim } from './upstream';

const TRIES = 3;
const QUIET_MS = 700;
/** A page that polls never goes quiet. */
const LONGEST_SETTLE_MS = 60_000;

interface Trouble {
  state: VisitState;
  reason: string;
  /** For the user's eyes, where it says more than may be kept. */
  shown?: string;
}

async function settle({ interceptor, ledger }: OpenVisit, isAsking: () => boolean): Promise<void> {
  let busyAt = performance.now();
  for (
    let deadline = busyAt + LONGEST_SETTLE_MS;
    performance.now() < Math.min(busyAt + QUIET_MS, deadline) && !ledger.haltedBecause;
    await sleep(50)
  ) {
    if (interceptor.pending > 0) busyAt = performance.now();
    if (isAsking()) deadline = performance.now() + LONGEST_SETTLE_MS;
  }
}

/** After a 429 or a 5xx it asks again, and the governor makes it wait. Nothing else is tried twice. */
async function navigate({ page, interceptor, ledger }: OpenVisit, url: string): Promise<Trouble | null> {
  for (let tries = 1; ; tries++) {
    interceptor.lastDocument = null;
    const failure = await page.goto(url, { waitUntil: 'commit' }).then(() => null, messageOf);
    const delivery = interceptor.lastDocument as OpenVisit['interceptor']['lastDocument'];
    if (ledger.haltedBecause) return { state: 'halted', reason: ledger.haltedBecause };
    if (delivery && delivery.kind !== 'answered')
      return {
        state: delivery.kind === 'refused' ? 'refused' : 'halted',
        reason: `${url}: ${delivery.reason}`,
      };
    const reply = delivery?.reply;
    if (reply && (reply.status === 429 || reply.status >= 500)) {
      if (tries < TRIES) continue;
      return { state: 'halted', reason: `${url} answered ${reply.status} ${TRIES} times.` };
    }
    const rejection = reply && (await verbatim(reply, true));
    if (rejection)
      return {
        state: 'failed',
        reason: `${url} answered ${signalsOf(reply.headers).noStore ? reply.status : rejection}`,
        shown: `${url} answered ${rejection}`,
      };
    return failure === null
      ? null
      : { state: 'refused', reason: `${url} could not be opened: ${failure.split('\n')[0]}` };
  }
}

/** Opens each page in turn, and ends the visit. A page that is refused does not keep the others from opening. */
export async function openPages(
  visit: OpenVisit,
  urls: readonly string[],
  onPage: (page: PageCapture) => void,
  isAsking: () => boolean,
): Promise<VisitLog> {
  const troubles: Trouble[] = [];
  try {
    for (const url of urls) {
      const trouble = await navigate(visit, url);
      if (trouble) troubles.push(trouble);
      if (visit.ledger.haltedBecause) break;
      if (trouble) continue;
      await visit.page.waitForLoadState('load');
      await settle(visit, isAsking);
      onPage(await visit.capture('showing'));
    }
  } catch (error) {
    troubles.push({
      state: 'halted',
      reason: visit.ledger.haltedBecause ?? messageOf(error).split('\n')[0] ?? '',
    });
  }
  if (visit.ledger.haltedBecause) troubles.push({ state: 'halted', reason: visit.ledger.haltedBecause });
  const state =
    (['halted', 'refused', 'failed'] as const).find((worst) =>
      troubles.some((trouble) => trouble.state === worst),
    ) ?? 'finished';
  const joined = (texts: string[]): string | null => [...new Set(texts)].join('\n') || null;
  const log = await visit.end(state, joined(troubles.map(({ reason }) => reason)));
  return { ...log, reason: joined(troubles.map(({ reason, shown }) => shown ?? reason)) };
}
