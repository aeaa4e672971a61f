import { badInput } from '../../shared/basics/errors';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { ABSENCE } from '../../shared/reports/comparison';
import { RELATIONS, type Reconciled } from '../../shared/reports/study';
import { isPublicName } from '../base/names';
import { siteOf } from '../base/public-suffix';
import { readList } from '../lists/read-list';
import { Coverage, type Stored } from './coverage';

const MOST_DOMAINS = 100_000;

/** Another census's card domains beside those of a crawl. A domain that the crawl listed is spelt as it was there. */
export async function reconcile(
  stored: Stored,
  crawl: CrawlSummary,
  file: Uint8Array,
): Promise<Reconciled[]> {
  const { table } = await readList(Buffer.from(file));
  if (table.size > MOST_DOMAINS)
    throw badInput(
      "The file has over 100,000 domains. Give the other census's domains that have a card, and not its whole list.",
    );
  const rows = new Map<string, Reconciled>();
  for (const { name } of table.entries())
    rows.set(siteOf(name), {
      domain: name,
      relation: 'not-asked',
      reason: isPublicName(name) ? 'not in the list' : 'not a domain',
    });
  const coverage = new Coverage(stored, crawl);
  await coverage.forEachInPopulation((site, domain) => {
    if (rows.has(site)) rows.set(site, { domain, relation: 'not-asked', reason: ABSENCE.notSampled });
  });
  await coverage.forEachTarget(
    ({ name: domain, site, state }) => {
      if (!isPublicName(domain)) return;
      const whyNotAsked = state === 'checked' ? null : state;
      const reason = coverage.wasRemoved(domain) ? ABSENCE.unknown : whyNotAsked;
      rows.set(site, { domain, relation: reason ? 'not-asked' : 'only-theirs', reason });
    },
    { sites: rows },
  );
  for (const [site, { domain }] of coverage.cards)
    rows.set(site, { domain, relation: rows.has(site) ? 'both' : 'only-ours', reason: null });
  const order = Object.keys(RELATIONS);
  return [...rows.values()].sort((one, other) => order.indexOf(one.relation) - order.indexOf(other.relation));
}
