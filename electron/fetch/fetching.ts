import { MAX_CLAIMED, SLOTS } from '../../shared/census/method';
import type { Clock } from '../base/clock';
import type { HealthMonitor } from '../health/monitor';
import type { Transport } from '../net/transport';
import { AddressPacer } from './address-pacer';
import { LoadMeter } from './load-meter';
import { OriginPacer } from './origin-pacer';
import { Slots } from './slots';

/** The requests in flight and the pacing, which a crawl and any probes beside it share. */
export interface RateLimits {
  slots: Slots;
  origins: OriginPacer;
  addresses: AddressPacer;
}

export function createRateLimits(clock: Clock): RateLimits {
  return { slots: new Slots(SLOTS), origins: new OriginPacer(clock), addresses: new AddressPacer(clock) };
}

export interface FetchingParts {
  clock: Clock;
  transport: Transport;
  limits: RateLimits;
  originIntervalMs: number;
}

/** What the domains of one crawl or probe share. */
export interface Fetching extends FetchingParts {
  health: HealthMonitor;
  /** The domains that may have connections open. */
  openSites: Slots;
  load: LoadMeter;
}

export function createFetching(parts: FetchingParts, health: HealthMonitor): Fetching {
  return { ...parts, health, openSites: new Slots(MAX_CLAIMED), load: new LoadMeter() };
}
