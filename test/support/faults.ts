import { MAX_CLAIMED } from '../../shared/method';
import { byOutcome } from './world';

/** For a finished crawl of sites that all have a card. */
export function expectNoSiteBlamed(expect, world, crawl, mostUnprocessed = MAX_CLAIMED) {
  expect([crawl.state, crawl.checked + crawl.unprocessed]).toEqual(['finished', crawl.listed]);
  expect(byOutcome(crawl)).toEqual({ 'card-v1': crawl.checked });
  expect(crawl.unprocessed).toBeLessThanOrEqual(mostUnprocessed);
  expect(world.repeatedUrls()).toBe(0);
  expect(world.services.cards.rows({ crawlId: crawl.id })).toHaveLength(crawl.checked);
}
