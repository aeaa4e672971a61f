import type { NetworkSettings } from '../../shared/settings';
import type { ProbeResult } from '../../shared/trace';
import type { Identities } from '../identity/identities';
import { Network, type Manners } from '../net/network';
import { SiteSession } from '../net/site-session';
import { Slots } from '../net/slots';
import { TraceRecorder } from '../net/trace-recorder';
import { checkDomain } from './check';
import { isPublicName, nameIn } from './names';
import { registrableDomain } from './public-suffix';

export interface Probe {
  /** Its trace fills as the probe runs. */
  result: ProbeResult;
  done: Promise<ProbeResult>;
}

/** Enough to fill the slots, and few enough not to flood the resolver. */
const MOST_AT_ONCE = 200;

/** Runs a crawl's own check on single names, and keeps the trace. */
export class Prober {
  constructor(
    private readonly identities: Identities,
    private readonly optOutFor: (host: string) => string | null,
    private readonly manners: Manners,
  ) {}

  /** One probe for each entry. Entries that spell one name share its requests. */
  start(entries: readonly string[], settings: NetworkSettings): Probe[] {
    const bot = this.identities.bot();
    const network = new Network(settings, this.manners);
    const gate = new Slots(MOST_AT_ONCE);
    const byName = new Map<string, Probe>();

    const probeName = (name: string): Probe => {
      const recorder = new TraceRecorder(bot.userAgent, bot.keyId !== null);
      if (isPublicName(name) && registrableDomain(name) !== name)
        recorder.trace.listedAs = registrableDomain(name);
      const result: ProbeResult = {
        domain: name,
        outcome: null,
        detail: null,
        card: null,
        trace: recorder.trace,
        done: false,
      };
      const session = new SiteSession(network);
      const done = gate
        .acquire(true)
        .then(() => checkDomain(name, { bot, optOutFor: this.optOutFor, session, trace: recorder }))
        .finally(() => {
          session.close();
          gate.release();
        })
        .then((end) => ({
          ...result,
          ...(end !== 'interrupted' && {
            outcome: end.outcome,
            detail: end.detail,
            card: end.card?.facts ?? null,
          }),
          done: true,
        }));
      return { result, done };
    };

    const probes = entries.map((domain) => {
      const name = nameIn(domain);
      const probe = byName.get(name) ?? probeName(name);
      byName.set(name, probe);
      return {
        result: { ...probe.result, domain },
        done: probe.done.then((result) => ({ ...result, domain })),
      };
    });
    void Promise.allSettled(probes.map(({ done }) => done)).then(() => network.close());
    return probes;
  }
}
