// Run by ipv6.test.ts, in a network namespace whose only way out is a resolver at fe80::1.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { verdictText } from '../../shared/probes/verdict';
import { cardSite, cleanUps, openWorld } from '../support/world';

const cleanUp = cleanUps();
const world = await openWorld(cleanUp.add, { 'four.demo': cardSite(), 'six.demo': { dns: ['2001:db8::1'] } });
world.setNetwork({ allowNets: [...world.settings.allowNets, '2001:db8::/32'] });

const [host, port] = world.settings.dnsServer.split(':');
const router = createSocket('udp6').on('message', (query, asker) => {
  const upstream = createSocket('udp4').once('message', (answer) => {
    router.send(answer, asker.port, asker.address);
    upstream.close();
  });
  upstream.send(query, Number(port), host);
});
await once(router.bind(53, '::'), 'listening');

const outcomeThrough = async (dnsServer) => {
  world.setNetwork({ dnsServer });
  return (await world.probe('four.demo')).outcome;
};
const resolved = [await outcomeThrough('fe80::1%home'), await outcomeThrough(null)];
const crawl = await world.crawl(['four.demo', 'six.demo', 'gone.demo']);
const { warnings } = await world.edition(crawl.id);
console.log(
  JSON.stringify({ resolved, crawl, warnings, verdict: verdictText(await world.probe('six.demo')) }),
);
router.close();
await cleanUp.undo();
