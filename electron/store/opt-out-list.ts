import { isNetworkName, type OptOut } from '../../shared/desk/opt-outs';
import { prefixOf, networksAround } from '../base/networks';
import { coveringEntry } from '../base/public-suffix';
import type { OptOutStore } from './opt-out-store';

/** How long a change by another thread or process can go unseen. */
const FRESH_MS = 200;

/** The opt-outs in memory, kept current from their events. It only reads, so it waits for no lock. */
export class OptOutList {
  private entries: Map<string, OptOut> | null = null;
  /** The prefix lengths of the networks that are, or were, on the list. */
  private readonly prefixes = new Set<number>();
  private lastEvent = 0;
  private refreshedAt = -Infinity;

  constructor(protected readonly store: OptOutStore) {}

  /** The name of the entry that covers a normalised host, an address or a network. Cheap enough to ask before every request. */
  entryFor = (host: string): string | null => {
    const entries =
      this.entries && performance.now() - this.refreshedAt < FRESH_MS ? this.entries : this.refresh();
    if (isNetworkName(host))
      return this.prefixes.size === 0
        ? null
        : (networksAround(host, this.prefixes).find((name) => entries.has(name)) ?? null);
    return entries.size === 0 ? null : coveringEntry(host, (name) => entries.get(name)?.scope);
  };

  covering(host: string): OptOut | null {
    return this.refresh().get(this.entryFor(host) ?? '') ?? null;
  }

  /** It changes whenever the list does. */
  revision(): number {
    this.refresh();
    return this.lastEvent;
  }

  refresh(): Map<string, OptOut> {
    if (!this.entries) {
      const { optOuts, lastEvent } = this.store.snapshot();
      this.entries = new Map(optOuts.map((optOut) => [optOut.name, optOut]));
      for (const { name } of optOuts) this.notePrefix(name);
      this.lastEvent = lastEvent;
    }
    for (const { id, action, name, scope, reason, requestedOn } of this.store.eventsAfter(this.lastEvent)) {
      if (action === 'added') this.entries.set(name, { name, scope, reason, requestedOn });
      else this.entries.delete(name);
      this.notePrefix(name);
      this.lastEvent = id;
    }
    this.refreshedAt = performance.now();
    return this.entries;
  }

  private notePrefix(name: string): void {
    if (isNetworkName(name)) this.prefixes.add(prefixOf(name));
  }
}
