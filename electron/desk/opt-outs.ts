import { domainToUnicode } from 'node:url';
import type { OptOutRequest } from '../../shared/api/desk';
import { isDay, notADay, today } from '../../shared/basics/days';
import { badInput, notFound } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import {
  MAX_OPT_OUTS,
  exactEntry,
  isNetworkName,
  tooManyOptOuts,
  type OptOut,
  type OptOutChange,
  type OptOutEvent,
} from '../../shared/desk/opt-outs';
import { toCsv } from '../base/csv';
import { isPublicName, withoutWww } from '../base/names';
import { isWithin, networksIn } from '../base/networks';
import { coveringEntry, isPublicSuffix, scopeFor } from '../base/public-suffix';
import { OptOutList } from '../store/opt-out-list';
import type { OptOutStore } from '../store/opt-out-store';
import { bareEntry, borrowedName, nameInRequest, networkProblem, severalNames } from './typed-names';

const HISTORY_LENGTH = 50_000;
const ALWAYS_ADDED = 1_000;

export class OptOuts extends OptOutList {
  constructor(
    store: OptOutStore,
    private readonly actor: () => string,
  ) {
    super(store);
  }

  all(): OptOut[] {
    return this.store.all();
  }

  /** By name, in Unicode too, or by reason. A host, a URL or an address also finds the entry that covers it. */
  search(typed: string): OptOut[] {
    const text = typed.trim().toLowerCase();
    const host = withoutWww(nameInRequest(typed));
    return this.all().filter(
      ({ name, reason }) =>
        name.includes(host || text) ||
        host.endsWith(`.${name}`) ||
        (isNetworkName(name) && isWithin(host, name)) ||
        (name.includes('xn--') && domainToUnicode(name).includes(text)) ||
        reason.toLowerCase().includes(text),
    );
  }

  /** The entry that covers a domain, a URL or an email address. */
  check(typed: string): OptOut | null {
    return this.covering(nameInRequest(typed));
  }

  export(format: 'csv' | 'text'): string {
    const optOuts = this.all();
    if (format === 'csv')
      return toCsv(
        ['name', 'scope', 'reason', 'date'],
        optOuts.map(({ name, scope, reason, requestedOn }) => [name, scope, reason, requestedOn]),
      );
    const isWholeSuffix = ({ name, scope }: OptOut): boolean =>
      scope === 'subtree' && !isNetworkName(name) && isPublicSuffix(name);
    return optOuts.map((optOut) => `${isWholeSuffix(optOut) ? '*.' : ''}${optOut.name}\n`).join('');
  }

  async readFile(file: Buffer): Promise<OptOutRequest[]> {
    // Loaded on demand, so that a crawl does not wait for the date and CSV libraries.
    const { readOptOutFile } = await import('./opt-out-file');
    return readOptOutFile(file);
  }

  history(): OptOutEvent[] {
    return this.store.history(HISTORY_LENGTH);
  }

  preview(requests: readonly OptOutRequest[]): OptOutChange[] {
    const entries = new Map(this.refresh());
    // A request that is typed in is never turned away.
    const most = Math.max(MAX_OPT_OUTS, entries.size + ALWAYS_ADDED);
    return requests.flatMap(oneForEachNetwork).map((request): OptOutChange => {
      const { entry, line } = request;
      const optOut = optOutFor(request);
      if (typeof optOut === 'string')
        return { kind: 'invalid', entry, problem: line ? `Line ${line}: ${optOut}` : optOut };
      const { name, scope } = optOut;
      const before = entries.get(name);
      if (before && (before.scope === 'subtree' || scope === 'hosts'))
        return { kind: 'present', entry, optOut: before };
      const coveredBy = isNetworkName(name)
        ? this.entryFor(name)
        : coveringEntry(name, (parent) => entries.get(parent)?.scope);
      entries.set(name, optOut);
      if (entries.size > most) throw tooManyOptOuts();
      return before ? { kind: 'widen', entry, optOut, before } : { kind: 'add', entry, optOut, coveredBy };
    });
  }

  /** Adds every valid entry: a typing slip in one must not leave the others unprotected. */
  add(requests: readonly OptOutRequest[]): OptOutChange[] {
    const changes = this.preview(requests);
    const valid = changes.flatMap((change) => (change.kind === 'invalid' ? [] : [change.optOut]));
    this.apply('added', valid);
    return changes;
  }

  /** These sites have asked again, so the entries that cover them outlive a colleague's earlier deletion. */
  renew(hosts: readonly string[]): void {
    const covering = hosts.flatMap((host) => this.covering(host) ?? []);
    this.apply('added', covering);
  }

  /** Returns what was deleted. If any name is not an entry, nothing is. */
  delete(typed: readonly string[]): OptOut[] {
    const entries = this.refresh();
    const found = typed
      .flatMap((entry) => oneForEachNetwork({ entry }))
      .map(({ entry }) => {
        const name = nameInRequest(entry);
        const optOut = entries.get(withoutWww(name));
        if (optOut) return optOut;
        const cover = this.entryFor(name);
        throw notFound(
          `${quote(entry)} is not an entry of the opt-out list${cover ? `; the entry ${cover} covers it` : ''}.`,
        );
      });
    const deleted = [...new Set(found)];
    this.apply('deleted', deleted);
    return deleted;
  }

  /** Undoes additions. `before` is what an entry was widened from. One that has gone since is passed over. */
  takeBack(additions: readonly { name: string; before?: OptOut }[]): void {
    const entries = this.refresh();
    const standing = additions.filter(({ name }) => entries.has(name));
    this.put(standing.flatMap(({ before }) => before ?? []));
    const wereNew = standing.flatMap(({ name, before }) => (before ? [] : (entries.get(name) ?? [])));
    this.apply('deleted', wereNew);
  }

  /** Sets entries to exactly these values, for an edit or an undo. */
  put(optOuts: readonly OptOut[]): void {
    const checked = optOuts.map(({ name, scope, ...rest }) => {
      const optOut = optOutFor({ ...rest, entry: exactEntry(name), wholeSuffix: scope === 'subtree' });
      if (typeof optOut === 'string') throw badInput(optOut);
      return optOut;
    });
    this.apply('added', checked);
  }

  private apply(action: OptOutEvent['action'], optOuts: readonly OptOut[]): void {
    this.store.apply(action, optOuts, this.actor());
    this.refresh();
  }
}

/** A range from one address to another can need several entries. */
function oneForEachNetwork(request: OptOutRequest): OptOutRequest[] {
  const networks = request.fault ? [] : networksIn(bareEntry(request.entry));
  return networks.length > 1 ? networks.map((entry) => ({ ...request, entry })) : [request];
}

function problemWith(entry: string, host: string, wholeSuffix: boolean): string | null {
  if (networksIn(bareEntry(entry)).length > 0) return severalNames(entry) ?? networkProblem(host);
  if (!isPublicName(wholeSuffix ? `www.${host}` : host))
    return `${quote(entry)} is not a public domain name, an IP address or a range.`;
  return severalNames(entry) ?? borrowedName(entry);
}

/** The entry that a request asks for, or why it is not valid. */
function optOutFor(request: OptOutRequest): OptOut | string {
  const { entry, reason = '', requestedOn = today(), wholeSuffix = false } = request;
  const host = nameInRequest(entry);
  const problem = request.fault ?? problemWith(entry, host, wholeSuffix);
  if (problem) return problem;
  if (!isDay(requestedOn)) return notADay(requestedOn);
  const name = withoutWww(host);
  const scope = scopeFor(name, wholeSuffix || isNetworkName(name));
  return { name, scope, reason: reason.trim(), requestedOn };
}
