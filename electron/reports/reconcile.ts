import { Problem } from '../../shared/basics/errors';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { ABSENCE } from '../../shared/reports/comparison';
import { RELATIONS, type Reconciled } from '../../shared/reports/study';
import { isPublicName } from '../base/names';
import { siteOf } from '../base/public-suffix';
import { readList } from '../lists/read-list';
import type { Database } from '../store/sqlite';
import { forEachName, sideOf, targetStates } from './coverage';

const MOST_DOMAINS = 100_000;

/** Another census's card domains beside those of a crawl. A domain that the crawl listed is spelt as it was there. */
export async function reconcile(
  crawl: CrawlSummary,
  file: Uint8Array,
  db: Database,
  folder: string,
): Promise<Reconciled[]> {
  const { table } = await readList(Buffer.from(file));
  if (table.size > MOST_DOMAINS)
    throw new Problem(
      'bad-input',
      "The file has over 100,000 domains. Give the other census's domains that have a card, and not its whole list.",
    );
  const rows = new Map<string, Reconciled>();
  for (const { name } of table.entries())
    rows.set(siteOf(name), {
      domain: name,
      relation: 'not-asked',
      reason: isPublicName(name) ? 'not in the list' : 'not a domain',
    });
  if (crawl.list.sample)
    await forEachName(folder, crawl.list.populationSha256, ({ name }) => {
      if (rows.has(siteOf(name)))
        rows.set(siteOf(name), { domain: name, relation: 'not-asked', reason: ABSENCE.notSampled });
    });
  const [stateOf, { cards, wasRemoved }] = [targetStates(db, crawl, null), sideOf(db, crawl)];
  await forEachName(folder, crawl.list.selectedSha256, (target, position) => {
    const { name: domain } = target;
    if (!rows.has(siteOf(domain)) || !isPublicName(domain)) return;
    const state = wasRemoved(domain) ? ABSENCE.unknown : stateOf(target, position);
    rows.set(
      siteOf(domain),
      state === 'checked'
        ? { domain, relation: 'only-theirs', reason: null }
        : { domain, relation: 'not-asked', reason: state },
    );
  });
  for (const [site, { domain }] of cards)
    rows.set(site, { domain, relation: rows.has(site) ? 'both' : 'only-ours', reason: null });
  const order = Object.keys(RELATIONS);
  return [...rows.values()].sort((one, other) => order.indexOf(one.relation) - order.indexOf(other.relation));
}
