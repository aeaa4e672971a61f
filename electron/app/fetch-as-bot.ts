import { botOf } from '../identity/bot';
import type { Fetcher } from '../net/http/fetcher';
import type { Settings } from './settings';

/** For small documents outside the method. */
export async function fetchAsBot<Result>(
  settings: Settings,
  work: (fetch: Fetcher) => Promise<Result>,
  deadlineMs?: number,
): Promise<Result> {
  const { headersFor } = botOf(settings.identities.credentials());
  // Loaded on demand, since it brings in the whole of undici.
  const { withFetcher } = await import('../net/http/fetcher');
  return withFetcher(settings.openTransport(), headersFor, work, deadlineMs);
}
