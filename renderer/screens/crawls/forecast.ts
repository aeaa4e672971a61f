import { MAX_CLAIMED, SLOTS } from '../../../shared/census/method';

// Assumptions from the benchmark's web-like mix. A running crawl forecasts from its own rate instead.
const REQUESTS_FOR_A_DOMAIN = 3;
const SLOT_SECONDS_FOR_A_DOMAIN = 0.65;
const LAST_TIMEOUT_SECONDS = 5;

/** A rough idea of a crawl's size, before it starts. */
export function forecastCrawl(
  domains: number,
  originIntervalMs: number,
): { requests: number; seconds: number } {
  const requests = domains * REQUESTS_FOR_A_DOMAIN;
  const pacing = (2 * originIntervalMs) / 1000;
  // A long interval fills the limit on claimed domains before it fills the slots.
  const eachDomain = Math.max(SLOT_SECONDS_FOR_A_DOMAIN / SLOTS, pacing / MAX_CLAIMED);
  return { requests, seconds: domains * eachDomain + pacing + LAST_TIMEOUT_SECONDS };
}
