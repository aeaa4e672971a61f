// Simulates a crawl of the measured web on a manual clock: with every site on its own address, as the sites are hosted,
// and through a resolver that sends most of the CDN's sites to two addresses.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { measuredSite, serveMeasuredWeb } from '../support/measured-web';
import { ownAddress, simulateCrawl } from '../support/simulated-crawl';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const count = Number(process.argv[2] ?? 1_000_000);

const WEBS = {
  spread: (index) => ({ ...measuredSite(index, index / count), addresses: [ownAddress(index)] }),
  measured: (index) => measuredSite(index, index / count),
  anycast: (index) => measuredSite(index, index / count, 0.6),
};

for (const [name, site] of Object.entries(WEBS)) {
  let heapMiB = 0;
  const onSecond = (second) => {
    if (second % 200 > 0) return;
    collectGarbage();
    heapMiB = Math.max(heapMiB, Math.round(process.memoryUsage().heapUsed / 2 ** 20));
  };
  const fault = ({ network }) => serveMeasuredWeb(network, site);
  const crawl = await simulateCrawl({ count, site, fault, onSecond, seconds: Infinity });
  const { seconds, checked, unseen, wrong, conditions } = crawl;
  const { requests, dnsChecks } = conditions.load;
  const checks = { connectivity: conditions.control.made, dns: dnsChecks };
  console.log(JSON.stringify({ name, seconds, checked, unseen, wrong, requests, checks, heapMiB }));
}
