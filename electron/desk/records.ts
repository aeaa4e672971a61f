import { readFile } from 'node:fs/promises';
import { groupBy } from '../../shared/collections';
import type { Holdings, Lookup } from '../../shared/desk';
import { listLabel } from '../../shared/lists';
import { withoutWww } from '../census/names';
import { coveringEntry, scopeFor } from '../census/opt-out-scope';
import { registrableDomain } from '../census/public-suffix';
import type { Crawls } from '../crawl/crawls';
import { seedFilePath } from '../lists/seed-file';
import type { CardStore } from '../store/card-store';
import type { CaseStore } from '../store/case-store';
import type { ProbeStore } from '../store/probe-store';
import type { VisitStore } from '../store/visit-store';
import type { OptOuts } from './opt-outs';
import { requireName } from './typed-names';

export interface RecordsParts {
  cards: CardStore;
  probes: ProbeStore;
  visits: VisitStore;
  cases: CaseStore;
  crawls: Crawls;
  optOuts: OptOuts;
  listFolder: string;
}

/** Whether a host is one that a request about `name` speaks for. It is what an opt-out of the name would cover. */
function isUnder(name: string): (host: string) => boolean {
  const bare = withoutWww(name);
  const scope = scopeFor(bare, false);
  return (host) => coveringEntry(host, (entry) => (entry === bare ? scope : undefined)) !== null;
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
    };
  }

  async lookUp(entry: string): Promise<Lookup> {
    const name = requireName(entry);
    const parent = registrableDomain(name);
    const covers = isUnder(name);
    return {
      ...this.holdings(name),
      optOut: this.parts.optOuts.covering(name),
      ranks: await this.ranks(name),
      cases: this.parts.cases
        .all()
        .filter(
          ({ domains, sender }) =>
            domains.some((domain) => covers(domain) || isUnder(domain)(name)) ||
            covers(sender?.toLowerCase().split('@').at(-1) ?? ''),
        ),
      parent: parent === name ? null : parent,
    };
  }

  async ranks(name: string): Promise<Lookup['ranks']> {
    const ranks: Lookup['ranks'] = [];
    for (const [hash, crawls] of groupBy(this.parts.crawls.all(), ({ list }) => list.populationSha256)) {
      // A list that was deleted by hand no longer holds the name.
      const file = await readFile(seedFilePath(this.parts.listFolder, hash)).catch(() => Buffer.alloc(0));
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
