// Simulates a million domains twice: each on its own address, and with 3% on one address and 1% on each of five more.
// Every site answers at once, which makes the list fastest, and a busy address hardest to keep up with.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { healthy, simulateCrawl } from '../support/simulated-crawl';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const count = Number(process.argv[2] ?? 1_000_000);

function concentrated(index) {
  const host = [1, 1, 1, 2, 3, 4, 5, 6][(index * 37) % 100];
  return healthy(index, host ? { addresses: [`12.0.0.${host}`] } : {});
}

for (const [name, site] of Object.entries({ spread: healthy, concentrated })) {
  let heapMiB = 0;
  const onSecond = (second) => {
    if (second % 200 > 0) return;
    collectGarbage();
    heapMiB = Math.max(heapMiB, Math.round(process.memoryUsage().heapUsed / 2 ** 20));
  };
  const { seconds, checked, unprocessed, wrong, conditions, seen } = await simulateCrawl({
    count,
    site,
    onSecond,
    seconds: Infinity,
  });
  const checks = { connectivity: conditions.control.made, dns: seen.dnsChecks };
  console.log(JSON.stringify({ name, seconds, checked, unprocessed, wrong, checks, heapMiB }));
}
