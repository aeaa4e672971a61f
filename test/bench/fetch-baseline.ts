// The obvious way to build a census: 60 workers, each taking one domain through `fetch`. It borrows Canvass's
// rules, so that only the engine differs. It cannot use the system's resolver here, whose thread pool would slow it more.
import { Resolver } from 'node:dns';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, rootCertificates } from 'node:tls';
import { Agent, buildConnector, fetch } from 'undici';
import { classifyCardStep, isMoreInformative, robotsPolicy } from '../../electron/census/classify';
import { isSameSite } from '../../electron/base/names';
import { decideRobots } from '../../electron/census/robots';
import { addressGuard } from '../../electron/net/address-guard';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH, SLOTS, STEP_TIME_MS } from '../../shared/census/method';

const [list, json] = process.argv.slice(2);
const { dnsServer, caFile, httpsPort, allowNets, originIntervalMs } = JSON.parse(json);
const resolver = new Resolver();
resolver.setServers([dnsServer]);
const permits = addressGuard(allowNets);
const connector = buildConnector({
  secureContext: createSecureContext({ ca: [...rootCertificates, readFileSync(caFile)] }),
  lookup: (host, _options, done) =>
    resolver.resolve4(host, (error, [address] = []) =>
      done(error ?? (permits(address) ? null : new Error('barred')), [{ address, family: 4 }]),
    ),
});
const dispatcher = new Agent({
  connect: (options, done) => connector({ ...options, port: httpsPort }, done),
});

async function step(domain, path) {
  const signal = AbortSignal.timeout(STEP_TIME_MS);
  try {
    for (let url = new URL(`https://${domain}${path}`), hops = 0; ; hops++) {
      const response = await fetch(url, { dispatcher, signal, redirect: 'manual' });
      const bytes = Buffer.from(await response.arrayBuffer());
      const location = response.headers.get('location');
      if (!location)
        return {
          kind: 'response',
          url: url.href,
          response: {
            status: response.status,
            headers: [...response.headers],
            body: response.ok ? { bytes, end: 'whole' } : null,
          },
        };
      url = new URL(location, url);
      if (hops === 3 || url.protocol !== 'https:' || !isSameSite(domain, url.hostname))
        return { kind: 'redirect-refused' };
    }
  } catch {
    return { kind: 'failure', failure: { outcome: signal.aborted ? 'timeout' : 'network-error' } };
  }
}

async function check(domain) {
  const policy = robotsPolicy(await step(domain, ROBOTS_PATH), 'BenchBot');
  if (policy.kind === 'stop') return policy.result;
  let best = { outcome: 'robots-disallowed' };
  for (const path of [CARD_PATH, LEGACY_CARD_PATH]) {
    if (best.card || !decideRobots(policy.rules, path).allowed) continue;
    await sleep(originIntervalMs);
    const result = classifyCardStep(await step(domain, path), path, domain);
    if (isMoreInformative(result, best)) best = result;
  }
  return best;
}

const names = readFileSync(list, 'utf8')
  .trim()
  .split('\n')
  .map((row) => row.split(',')[1])
  .values();
const counts = {};
await Promise.all(
  Array.from({ length: SLOTS }, async () => {
    for (const name of names) {
      const { outcome } = await check(name);
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
  }),
);
console.log(
  JSON.stringify({ totals: Object.entries(counts).map(([outcome, count]) => ({ outcome, count })) }),
);
process.exit();
