import { domainToUnicode } from 'node:url';
import { requestsOf, type ProbeResult } from '../../shared/probes/trace';
import { isPublicName, nameIn } from '../base/names';
import { registrableDomain } from '../base/public-suffix';
import { checkDomain, type Job } from '../census/check';
import { createFetching, type Fetching } from '../fetch/fetching';
import { SiteSession } from '../fetch/site-session';
import { Slots } from '../fetch/slots';
import { HealthMonitor } from '../health/monitor';
import { DISPATCH, STATUS } from '../health/tuning';
import { TraceRecorder } from '../net/trace-recorder';
import { visibilityOf } from '../../shared/census/visibility';

export interface ProberParts extends Job {
  isSigned: boolean;
  /** Whether a trace is also reported as it grows. */
  isWatched: boolean;
  onResult: (result: ProbeResult) => void;
}

/** Runs a crawl's own check on normalised names, and keeps the traces. */
export async function probeNames(names: readonly string[], parts: ProberParts): Promise<void> {
  const fetching = createFetching(parts, new HealthMonitor(parts.transport, null, 'never'));
  const gate = new Slots(DISPATCH.mostProbes);
  await Promise.all(
    names.map(async (name) => {
      await gate.acquire(true);
      await probeName(name, parts, fetching).finally(() => gate.release());
    }),
  ).finally(() => fetching.health.close());
}

/** Without a port, a query, a user or stray marks; or else the domain above a label that no host may have. */
function nameMeantBy(entry: string): string | undefined {
  // Normalising has put any stray marks inside the punycode.
  const typed = (entry.includes('xn--') && domainToUnicode(entry)) || entry;
  const host = nameIn(`${typed.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{M}\p{N}]+$/gu, '')}/`);
  return [host, registrableDomain(host)].find(isPublicName);
}

async function probeName(domain: string, parts: ProberParts, fetching: Fetching): Promise<void> {
  const { clock, bot, optOutFor, isSigned, isWatched, onResult } = parts;
  const recorder = new TraceRecorder(bot.userAgent, isSigned);
  const { trace } = recorder;
  if (isPublicName(domain) && registrableDomain(domain) !== domain)
    trace.listedAs = registrableDomain(domain);
  if (!isPublicName(domain)) trace.meant = nameMeantBy(domain);
  const result: ProbeResult = { domain, outcome: null, detail: null, card: null, trace, done: false };

  let shown = '';
  function showProgress(): void {
    const progress = requestsOf(trace)
      .map(({ spans }) => `${spans.length} ${spans.at(-1)?.end}`)
      .join();
    if (progress !== shown) onResult(result);
    shown = progress;
  }
  const stopShowing = isWatched ? clock.every(STATUS.probeUpdateMs, showProgress) : null;
  const session = new SiteSession(fetching);
  const end = await checkDomain(domain, { bot, optOutFor, session, trace: recorder }).finally(() => {
    stopShowing?.();
    session.close();
  });
  const finding = typeof end !== 'string' && {
    outcome: end.outcome,
    detail: end.detail,
    card: end.card?.facts ?? null,
    visibility: visibilityOf(end),
  };
  onResult({ ...result, visibility: null, ...finding, done: true });
}
