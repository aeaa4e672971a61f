import { readFile } from 'node:fs/promises';
import { groupBy } from '../../shared/basics/collections';
import type { CaseSummary } from '../../shared/desk/cases';
import type { Holdings, Lookup } from '../../shared/desk/desk';
import { listLabel } from '../../shared/crawls/lists';
import { withoutWww } from '../base/names';
import { coveringEntry, scopeFor } from '../base/opt-out-scope';
import { registrableDomain } from '../base/public-suffix';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { storedListPath } from '../lists/stored-list';
import type { CardStore } from '../store/card-store';
import type { CaseStore } from '../store/case-store';
import type { ProbeStore } from '../store/probe-store';
import type { UnfinishedRemovals } from '../store/tombstones';
import type { VisitStore } from '../store/visit-store';
import type { OptOuts } from './opt-outs';
import { hostOfAddress } from './senders';
import type { Team } from './team';
import { requireName } from './typed-names';

export interface RecordsParts {
  cards: CardStore;
  probes: ProbeStore;
  visits: VisitStore;
  cases: CaseStore;
  crawls: () => CrawlSummary[];
  optOuts: OptOuts;
  team: Team;
  unfinishedRemovals: UnfinishedRemovals;
  listFolder: string;
}

/** Whether a host is one that a request about `name` speaks for. It is what an opt-out of the name would cover. */
function isUnder(name: string): (host: string) => boolean {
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

  /** Every host that has a card, a saved probe or an audit entry, or that a case names. */
  heldHosts(): string[] {
    const { cards, probes, visits, cases } = this.parts;
    return [
      ...cards.domains(),
      ...probes.all().map(({ domain }) => domain),
      ...visits.hosts(),
      ...cases.all().flatMap(({ domains }) => domains),
    ];
  }

  casesAbout(name: string): CaseSummary[] {
    return this.parts.cases.all().filter((summary) => isAbout(name, summary));
  }

  async lookUp(entry: string): Promise<Lookup> {
    const name = requireName(entry);
    const parent = registrableDomain(name);
    const crawls = this.parts.crawls();
    return {
      ...this.holdings(name),
      optOut: this.parts.optOuts.covering(name),
      ranks: await this.ranks(name, crawls),
      cases: this.parts.cases
        .all()
        .filter((summary) => isAbout(name, summary) || isUnder(name)(hostOfAddress(summary.sender ?? ''))),
      parent: parent === name ? null : parent,
      removal: this.parts.team.removalOf(name),
      hasCrawls: crawls.length > 0,
    };
  }

  async ranks(name: string, allCrawls = this.parts.crawls()): Promise<Lookup['ranks']> {
    const ranks: Lookup['ranks'] = [];
    for (const [hash, crawls] of groupBy(allCrawls, ({ list }) => list.populationSha256)) {
      // A list that was deleted by hand no longer holds the name.
      const file = await readFile(storedListPath(this.parts.listFolder, hash)).catch(() => Buffer.alloc(0));
      const list = crawls[0] ? listLabel({ ...crawls[0].list, sample: null }) : '';
      for (const form of [name, `www.${name}`]) {
        const comma = file.indexOf(`,${form}\n`);
        const rank =
          comma < 0 ? NaN : Number(file.toString('latin1', file.lastIndexOf(10, comma) + 1, comma));
        if (rank > 0) ranks.push({ list, crawlIds: crawls.map(({ id }) => id), name: form, rank });
      }
    }
    return ranks;
  }
}
