import { byOutcome } from './world';

/** For a finished crawl of sites that all have a card. */
export function expectNoSiteBlamed(expect, world, crawl, mostUnprocessed) {
  expect(mostUnprocessed, 'A bound must be able to fail').toBeLessThanOrEqual(crawl.listed * 0.75);
  expect([crawl.state, crawl.checked + crawl.unprocessed]).toEqual(['finished', crawl.listed]);
  expect(byOutcome(crawl)).toEqual({ 'card-v1': crawl.checked });
  expect(crawl.unprocessed).toBeLessThanOrEqual(mostUnprocessed);
  expect(world.repeatedUrls()).toBe(0);
  expect(world.db.prepare('SELECT count(*) FROM cards WHERE crawl_id = ?').pluck().get(crawl.id)).toBe(
    crawl.checked,
  );
}
