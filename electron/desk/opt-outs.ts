import { Problem } from '../../shared/errors';
import { quote } from '../../shared/format';
import type { OptOut, OptOutChange, OptOutEvent, OptOutRequest } from '../../shared/opt-outs';
import { isPublicName, withoutWww } from '../census/names';
import { coveringEntry, scopeFor } from '../census/opt-out-scope';
import type { OptOutStore } from '../store/opt-out-store';
import { isDay, notADay, today } from '../../shared/days';
import { nameInRequest } from './typed-names';

/** How long a change by another process can go unseen. */
const FRESH_MS = 200;
const HISTORY_LENGTH = 50_000;

export class OptOuts {
  private entries: Map<string, OptOut> | null = null;
  private lastEvent = 0;
  private refreshedAt = -Infinity;

  constructor(
    private readonly store: OptOutStore,
    private readonly actor: () => string,
  ) {}

  /** The name of the entry that covers a normalised host. Cheap enough to ask before every request. */
  entryFor = (host: string): string | null => {
    const entries =
      this.entries && performance.now() - this.refreshedAt < FRESH_MS ? this.entries : this.refresh();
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

  all(): OptOut[] {
    return this.store.all();
  }

  history(): OptOutEvent[] {
    return this.store.history(HISTORY_LENGTH);
  }

  preview(requests: readonly OptOutRequest[]): OptOutChange[] {
    const entries = new Map(this.refresh());
    return requests.map((request) => {
      const change = changeFor(request, entries);
      if (change.kind === 'add' || change.kind === 'widen') entries.set(change.optOut.name, change.optOut);
      return change;
    });
  }

  /** Adds every valid entry: a typing slip in one must not leave the others unprotected. */
  add(requests: readonly OptOutRequest[]): OptOutChange[] {
    const changes = this.preview(requests);
    this.apply(
      'added',
      changes.flatMap((change) => (change.kind === 'add' || change.kind === 'widen' ? [change.optOut] : [])),
    );
    return changes;
  }

  /** Returns what was deleted. If any name is not an entry, nothing is. */
  delete(typed: readonly string[]): OptOut[] {
    const entries = this.refresh();
    const found = typed.map((entry) => {
      const name = nameInRequest(entry);
      const optOut = entries.get(withoutWww(name));
      if (optOut) return optOut;
      const cover = this.entryFor(name);
      throw new Problem(
        'not-found',
        `${quote(entry)} is not an entry of the opt-out list${cover ? `; the entry ${cover} covers it` : ''}.`,
      );
    });
    const deleted = [...new Set(found)];
    this.apply('deleted', deleted);
    return deleted;
  }

  /** Sets entries to exactly these values, for an edit or an undo. */
  put(optOuts: readonly OptOut[]): void {
    const checked = optOuts.map(({ name, scope, ...rest }) => {
      const change = changeFor(
        { ...rest, entry: `www.${name}`, wholeSuffix: scope === 'subtree' },
        new Map(),
      );
      if (change.kind === 'invalid') throw new Problem('bad-input', change.problem);
      return change.optOut;
    });
    this.apply('added', checked);
  }

  refresh(): Map<string, OptOut> {
    if (!this.entries) {
      const { optOuts, lastEvent } = this.store.snapshot();
      this.entries = new Map(optOuts.map((optOut) => [optOut.name, optOut]));
      this.lastEvent = lastEvent;
    }
    for (const { id, action, name, scope, reason, requestedOn } of this.store.eventsAfter(this.lastEvent)) {
      if (action === 'added') this.entries.set(name, { name, scope, reason, requestedOn });
      else this.entries.delete(name);
      this.lastEvent = id;
    }
    this.refreshedAt = performance.now();
    return this.entries;
  }

  private apply(action: OptOutEvent['action'], optOuts: readonly OptOut[]): void {
    this.store.apply(action, optOuts, this.actor());
    this.refresh();
  }
}

function changeFor(request: OptOutRequest, entries: ReadonlyMap<string, OptOut>): OptOutChange {
  const { entry, reason = '', requestedOn = today(), wholeSuffix = false } = request;
  const host = nameInRequest(entry);
  if (!isPublicName(wholeSuffix ? `www.${host}` : host))
    return { kind: 'invalid', entry, problem: `${quote(entry)} is not a public domain name.` };
  if (!isDay(requestedOn)) return { kind: 'invalid', entry, problem: notADay(requestedOn) };

  const name = withoutWww(host);
  const optOut = { name, scope: scopeFor(name, wholeSuffix), reason: reason.trim(), requestedOn };
  const existing = entries.get(name);
  if (!existing)
    return {
      kind: 'add',
      entry,
      optOut,
      coveredBy: coveringEntry(name, (parent) => entries.get(parent)?.scope),
    };
  const widens = existing.scope === 'hosts' && optOut.scope === 'subtree';
  return widens
    ? { kind: 'widen', entry, optOut, before: existing }
    : { kind: 'present', entry, optOut: existing };
}
