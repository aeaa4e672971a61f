import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const ENOUGH_BYTES = 32 * 1024 ** 2;

/**
 * Under a crawl, Node 24 grows the young generation to 128 MiB, and is no faster for it. The flag that
 * sets a maximum is read only at start-up, so growth is switched off once it has gone far enough.
 */
export function capYoungGeneration(): void {
  // So little survives each collection that waking helper threads costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  const timer = setInterval(() => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    if ((young?.space_size ?? 0) < ENOUGH_BYTES * 0.9) return;
    setFlagsFromString('--semi-space-growth-factor=1');
    clearInterval(timer);
  }, 200).unref();
}
