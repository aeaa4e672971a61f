import { getOrInsert } from '../../shared/basics/collections';
import { notFound } from '../../shared/basics/errors';
import {
  requestsOf,
  withoutPassword,
  type ProbeResult,
  type SavedProbe,
  type Trace,
} from '../../shared/probes/trace';
import { verdictOf } from '../../shared/probes/verdict';
import { nameIn } from '../base/names';
import { validateCard } from '../cards/validate';
import type { Engine } from '../crawl/engine';
import { servedCard } from '../../shared/probes/body-kind';
import { ActivityStore } from '../store/activity-store';
import type { ProbeStore } from '../store/probe-store';
import type { Settings } from './settings';

function judged(result: ProbeResult): ProbeResult {
  const served = result.card && servedCard(result);
  const findings = served ? validateCard(served.text, served.wrappings).findings : null;
  const cardErrors = findings?.filter(({ severity }) => severity === 'error').length;
  return { ...result, reason: verdictOf(result).code, ...(findings && { cardErrors }) };
}

export class Probes {
  /** The count of removals when each probe began. */
  private readonly removalsBefore = new WeakMap<Trace, number>();

  constructor(
    private readonly engine: Engine,
    private readonly store: ProbeStore,
    private readonly settings: Settings,
    private readonly activities: ActivityStore,
  ) {}

  /** One result for each entry, a name or a URL. Entries that spell one name share its requests. */
  runAll(typed: readonly string[], onProgress?: (result: ProbeResult) => void): Promise<ProbeResult>[] {
    const entries = typed.map(withoutPassword);
    const finishers = new Map<string, ((result: ProbeResult) => void)[]>();
    const names = [...new Set(entries.map(nameIn))];
    const plan = {
      names,
      settings: this.settings.network(),
      credentials: this.settings.identities.signer(),
      isWatched: onProgress !== undefined,
    };
    const removals = this.store.removalCount();
    const startedAt = new Date().toISOString();
    let [unfinished, requests] = [names.length, 0];
    const ended = this.engine.probe(plan, (result) => {
      this.removalsBefore.set(result.trace, removals);
      if (!result.done) return onProgress?.(result);
      requests += requestsOf(result.trace).filter(({ address }) => address !== null).length;
      if (--unfinished === 0 && requests > 0) this.activities.addProbes(startedAt, requests);
      const found = judged(result);
      for (const finish of finishers.get(result.domain) ?? []) finish(found);
    });
    return entries.map((domain) => {
      const result = new Promise<ProbeResult>((resolve, reject) => {
        getOrInsert(finishers, nameIn(domain), () => []).push((found) => resolve({ ...found, domain }));
        ended.catch(reject);
      });
      // A caller that awaits them in turn stops at the first failure.
      result.catch(() => undefined);
      return result;
    });
  }

  async run(entry: string, onProgress?: (result: ProbeResult) => void): Promise<ProbeResult> {
    const [result] = this.runAll(
      [entry],
      onProgress && ((partial) => onProgress({ ...partial, domain: withoutPassword(entry) })),
    );
    return await (result as Promise<ProbeResult>);
  }

  save(result: ProbeResult): number {
    return this.store.save(nameIn(result.domain), result, this.removalsBefore.get(result.trace) ?? 0);
  }

  saved(): SavedProbe[] {
    return this.store.all();
  }

  open(id: number): ProbeResult {
    const result = this.store.get(id);
    if (!result) throw notFound('That probe is no longer stored.');
    return result;
  }

  /** Gives the way to put it back. */
  delete(id: number): () => void {
    const saved = this.saved().find((probe) => probe.id === id);
    const result = this.store.get(id);
    const removals = this.store.removalCount();
    this.store.delete(id);
    return () => void (saved && result && this.store.save(saved.domain, result, removals, saved));
  }
}
