// Run by nginx.test.ts, in a network namespace. Loopback is exempt from pacing, so the server has another address.
import { runCli } from '../support/cli';
import { serveWithNginx } from '../support/nginx';
import { cleanUps, numbered, openWorld } from '../support/world';

const [address, sites] = ['198.18.0.1', numbered(24)];
const cleanUp = cleanUps();
const world = await openWorld(
  cleanUp.add,
  (host) => (host.startsWith('site') ? { dns: [address] } : undefined),
  { intervalMs: 1_000 },
);
world.setNetwork({ allowNets: [`${address}/32`] });
const directives = `limit_req_zone $binary_remote_addr zone=clients:1m rate=2r/s;
  limit_req zone=clients burst=5 nodelay; limit_req_status 429; limit_req_log_level info;`;
const accessLog = await serveWithNginx(cleanUp.add, world, { sites, address, directives });
const { stdout, stderr } = await runCli(world.dataDir, 'crawl', world.listFile(sites), '--json');
console.log(JSON.stringify({ crawl: JSON.parse(stdout), urls: accessLog(), stderr }));
await cleanUp.undo();
