import { groupBy, mapValues } from '../../shared/basics/collections';
import { badInput } from '../../shared/basics/errors';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { listLabel } from '../../shared/crawls/lists';
import type { CaseSummary } from '../../shared/desk/cases';
import type { Holdings, Lookup } from '../../shared/desk/desk';
import { isNetworkName } from '../../shared/desk/opt-outs';
import { withoutWww } from '../base/names';
import { isWithin, networksIn } from '../base/networks';
import { coveringEntry, registrableDomain, scopeFor } from '../base/public-suffix';
import type { Listing } from '../lists/stored-list';
import type { CardStore } from '../store/card-store';
import type { ProbeStore } from '../store/probe-store';
import type { UnfinishedRemovals } from '../store/tombstones';
import { hostOfUrl } from '../store/erasers';
import type { VisitStore } from '../store/visit-store';
import type { OptOuts } from './opt-outs';
import { hostOfAddress } from './senders';
import type { Team } from './team';
import { bareEntry, borrowedName, requireName } from './typed-names';

export interface RecordsParts {
  cards: CardStore;
  probes: ProbeStore;
  visits: VisitStore;
  cases: () => CaseSummary[];
  crawls: () => CrawlSummary[];
  optOuts: OptOuts;
  team: Team;
  unfinishedRemovals: UnfinishedRemovals;
  /** Each reads a great deal, in a thread of its own. */
  findInLists: (names: readonly string[]) => Promise<Listing[]>;
  findInDatabase: (names: readonly string[]) => Promise<Record<string, string[]>>;
}

const ABOUT_EXPORT =
  'What one data folder of a census of public A2A Agent Cards holds for this name. Cases are listed without their emails and notes, and visits without query strings and approvals, because those can hold data about other people.';

const labelOf = ([crawl]: readonly CrawlSummary[]): string =>
  listLabel({ ...(crawl as CrawlSummary).list, sample: null });

/** Whether a host is one that a request about `name` speaks for. It is what an opt-out of the name would cover. */
export function isUnder(name: string): (host: string) => boolean {
  const bare = withoutWww(name);
  const scope = scopeFor(bare, false);
  return (host) => coveringEntry(host, (entry) => (entry === bare ? scope : undefined)) !== null;
}

function isAbout(name: string, { domains }: CaseSummary): boolean {
  return domains.some((domain) => isUnder(name)(domain) || isUnder(domain)(name));
}

/** Answers "what do you have on us?". */
export class Records {
  constructor(private readonly parts: RecordsParts) {}

  holdings(name: string): Holdings {
    const covers = isUnder(name);
    return {
      name,
      cards: this.parts.cards.endingIn(withoutWww(name)).filter(({ domain }) => covers(domain)),
      visits: this.parts.visits.endingIn(withoutWww(name)).filter(({ host }) => covers(host)),
      probes: this.parts.probes.all().filter(({ domain }) => covers(domain)),
      isRemovalUnfinished: this.parts.unfinishedRemovals.covers(name),
    };
  }

  /** Every host that has a card, a saved probe or an audit entry. */
  hostsWithContent(): string[] {
    return [...new Set(Object.values(this.hostsByContent()).flat())];
  }

  private hostsByContent(): Record<string, string[]> {
    const { cards, probes, visits } = this.parts;
    const probed = probes.all().map(({ domain }) => domain);
    return { 'a card': cards.domains(), 'a saved probe': probed, 'a visit': visits.hosts() };
  }

  /** The same, and those that a case names. */
  heldHosts(): string[] {
    return [...this.hostsWithContent(), ...this.parts.cases().flatMap(({ domains }) => domains)];
  }

  casesAbout(name: string): CaseSummary[] {
    return this.parts.cases().filter((summary) => isAbout(name, summary));
  }

  /** Gives the way to say in a few words what is held for any name. It reads every held host once. */
  describer(): (name: string) => string | null {
    const { optOuts } = this.parts;
    const withParents = (host: string): string[] =>
      host.split('.').map((_, index, labels) => labels.slice(index).join('.'));
    const held = Object.entries(
      mapValues(this.hostsByContent(), (hosts) => new Set(hosts.flatMap(withParents))),
    );
    return (name) =>
      [optOuts.entryFor(name) && 'an opt-out', ...held.map(([what, names]) => names.has(name) && what)]
        .filter(Boolean)
        .join(', ') || null;
  }

  /** Of a domain, a URL, an email address or a network. */
  async lookUp(entry: string): Promise<Lookup> {
    const { optOuts, cases, team } = this.parts;
    const [bare, sharedSite] = [bareEntry(entry), borrowedName(entry)];
    const networks = networksIn(bare);
    if (networks.length > 1)
      throw badInput(
        `That range is several networks: ${networks.slice(0, 8).join(', ')}. Look up each by itself.`,
      );
    const site = networks.length > 0 || sharedSite ? null : requireName(entry);
    const name = site ?? networks[0] ?? bare;
    const address = /^[^\s@/]+@[^\s@/]+$/.test(bare) ? bare.toLowerCase() : null;
    const ranks = site ? (await this.ranks([site]))(site) : [];
    const isRelated = (summary: CaseSummary): boolean =>
      summary.sender?.toLowerCase() === address ||
      (site
        ? isAbout(site, summary) || isUnder(site)(hostOfAddress(summary.sender ?? ''))
        : summary.domains.some((other) => isWithin(name, other) || isWithin(other, name)));
    return {
      ...(site
        ? this.holdings(site)
        : { name, cards: [], visits: [], probes: [], isRemovalUnfinished: false }),
      optOut: sharedSite ? null : optOuts.covering(name),
      ranks,
      cases: cases().filter(isRelated),
      parent: site && registrableDomain(site) !== site ? registrableDomain(site) : null,
      removal: site ? team.removalOf(site) : null,
      hasCrawls: this.parts.crawls().length > 0,
      sharedSite,
      mentions: address === null ? null : this.mentionsOf(address),
    };
  }

  /** All that a look-up found, with its content, as one JSON file for the site's owner. */
  exportOf(lookup: Lookup): string {
    const { cards, probes, visits, optOuts } = this.parts;
    const { name, optOut, ranks, cases, removal, mentions } = lookup;
    const idsOf = (rows: readonly { id: number }[]): number[] => [...new Set(rows.map(({ id }) => id))];
    const requests = lookup.visits.flatMap(({ id, host }) =>
      (visits.get(id)?.chain ?? []).flatMap(({ entry }) => {
        if (!entry || hostOfUrl(entry.url) !== host) return [];
        const { timestamp, method, url, status, bytes, result, note } = entry;
        return [{ timestamp, method, url: url.split('?')[0], status, bytes, result, note }];
      }),
    );
    const content = {
      about: ABOUT_EXPORT,
      name,
      emailAddress: mentions?.address,
      createdAt: new Date().toISOString(),
      // Its reason is the staff's own note.
      optOut: optOut && { name: optOut.name, scope: optOut.scope, requestedOn: optOut.requestedOn },
      optOutHistory: optOuts
        .history()
        .filter((event) => event.name === (optOut?.name ?? name))
        .map(({ at, action, name: entry }) => ({ at, action, name: entry })),
      removedOn: removal?.on ?? null,
      lists: ranks.map(({ list, name: listedAs, rank }) => ({ list, listedAs, rank })),
      cards: idsOf([...lookup.cards, ...(mentions?.cards ?? [])]).map((id) => ({
        ...cards.get(id),
        text: cards.body(id),
      })),
      savedProbes: idsOf([...lookup.probes, ...(mentions?.probes ?? [])]).map((id) => probes.get(id)),
      browserRequests: requests,
      cases: cases.map(({ id, kind, state, receivedOn }) => ({ id, kind, state, receivedOn })),
    };
    return `${JSON.stringify(content, null, 2)}\n`;
  }

  /** For each name, its ranks in the crawls' lists, as it is or with `www.`. */
  async ranks(names: readonly string[]): Promise<(name: string) => Lookup['ranks']> {
    const lists = groupBy(this.parts.crawls(), ({ list }) => list.populationSha256);
    const found =
      lists.size > 0 ? await this.parts.findInLists(names.filter((name) => !isNetworkName(name))) : [];
    const exact = found.filter(({ name, sought }) => name === sought || name === `www.${sought}`);
    return (wanted) =>
      [...lists].flatMap(([hash, crawls]) =>
        exact
          .filter(({ sha256, sought }) => sha256 === hash && sought === wanted)
          .map(({ name, rank }) => ({
            list: labelOf(crawls),
            crawlIds: crawls.map(({ id }) => id),
            name,
            rank,
          })),
      );
  }

  /** For each name, every place in the data folder that has it, or a name below it. */
  async places(names: readonly string[]): Promise<(name: string) => string[]> {
    const { findInLists, findInDatabase, crawls } = this.parts;
    const [listings, inDatabase] = await Promise.all([findInLists(names), findInDatabase(names)]);
    const describe = ({ sha256 }: Listing): string => {
      const users = crawls().filter(({ list }) =>
        [list.populationSha256, list.selectedSha256].includes(sha256),
      );
      return `${users.length > 0 ? `the domain list "${labelOf(users)}"` : 'a domain list that no crawl uses'}, which holds no results`;
    };
    return (name) => [
      ...(inDatabase[name] ?? []),
      ...new Set(listings.filter(({ sought }) => sought === name).map(describe)),
    ];
  }

  mentionsOf(address: string): NonNullable<Lookup['mentions']> {
    const { cards, probes } = this.parts;
    const whole = new RegExp(`(?<![\\w.+-])${address.replace(/\W/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'i');
    // JSON can escape any character, and a line break ends in a letter.
    const hasIt = (json: string): boolean =>
      whole.test(
        json.replace(/\\+u00([2-7][\da-f])|\\+[nrt]/gi, (_, hex?: string) =>
          hex ? String.fromCharCode(parseInt(hex, 16)) : ' ',
        ),
      );
    return {
      address,
      cards: cards
        .containing(address.slice(address.lastIndexOf('@') + 1))
        .filter(({ id }) => hasIt(cards.body(id))),
      probes: probes.all().filter(({ id }) => hasIt(JSON.stringify(probes.get(id)))),
    };
  }
}
